package dev.flinkps.cli.internal.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.cli.internal.files.JsonFiles;
import dev.flinkps.cli.internal.flink.ClusterAddress;
import dev.flinkps.data.BadInputException;
import dev.flinkps.data.PendingFile;
import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** The processes that {@code cluster start} has started, as {@code cluster.json} lists them. One command at a time has it open. */
public final class LocalCluster implements AutoCloseable {
    private static final String FILE = "cluster.json";
    private static final String JOB_MANAGER = "jobmanager";
    private static final int VERSION = 1;
    private static final Duration START_TIMEOUT = Duration.ofSeconds(90);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(15);
    private static final Duration POLL = Duration.ofMillis(200);

    /** Its start time tells a process from a later one with the same id. */
    public record Member(String role, long pid, long startedMillis) {
        private static final long CLOCK_SLACK_MILLIS = 5000;

        public Optional<ProcessHandle> process() {
            // A process that has died but was not collected yet has no command.
            return ProcessHandle.of(pid)
                    .filter(process -> process.info().command().isPresent()
                            && Math.abs(startOf(process) - startedMillis) < CLOCK_SLACK_MILLIS);
        }

        static long startOf(ProcessHandle process) {
            return process.info().startInstant().map(Instant::toEpochMilli).orElse(0L);
        }

        @Override
        public String toString() {
            return role + ", process " + pid;
        }
    }

    record Stored(int version, int port, List<Member> members) {}

    private final Path directory;
    private final FileChannel lock;
    private final List<Member> members = new ArrayList<>();
    private int port;

    private LocalCluster(Path directory, FileChannel lock) {
        this.directory = directory;
        this.lock = lock;
    }

    static boolean existsIn(Path directory) {
        return Files.exists(directory.resolve(FILE));
    }

    public static LocalCluster open(Path given) throws IOException {
        Path directory = Files.createDirectories(given).toRealPath();
        Require.that(
                existsIn(directory)
                        || Stream.of("conf", "log", "tmp").noneMatch(name -> Files.exists(directory.resolve(name))),
                given + " has a conf, log or tmp folder that is not a cluster's. Choose another directory.");
        LocalCluster cluster = new LocalCluster(
                directory,
                FileChannel.open(
                        directory.resolve("cluster.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE));
        try {
            cluster.lock.lock();
            if (existsIn(directory)) {
                Stored stored = JsonFiles.read(
                        Files.readAllBytes(directory.resolve(FILE)),
                        directory.resolve(FILE).toString(),
                        Stored.class,
                        VERSION);
                cluster.port = stored.port;
                cluster.members.addAll(stored.members);
            }
            return cluster;
        } catch (IOException | RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    public Path directory() {
        return directory;
    }

    public ClusterAddress address() {
        return new ClusterAddress(ClusterSettings.LOOPBACK, port);
    }

    /** Those that are alive. */
    public List<Member> members() {
        return members.stream().filter(member -> member.process().isPresent()).toList();
    }

    private boolean has(String role) {
        return members().stream().anyMatch(member -> member.role.equals(role));
    }

    Optional<JsonNode> overview() {
        return has(JOB_MANAGER) ? address().overview() : Optional.empty();
    }

    public void start(ClusterSettings settings, int taskManagers, int wantedPort)
            throws IOException, InterruptedException {
        members.retainAll(members());
        boolean fresh = !has(JOB_MANAGER);
        if (fresh) {
            stop();
            try (ServerSocket rest = bind(wantedPort);
                    ServerSocket rpc = bind(0)) {
                port = rest.getLocalPort();
                save();
                settings.write(port, rpc.getLocalPort());
            }
            launch(JOB_MANAGER, settings::jobManager);
        }
        for (int i = 1; i <= taskManagers; i++) {
            if (!has("taskmanager-" + i)) {
                launch("taskmanager-" + i, settings::taskManager);
            }
        }
        Optional<String> problem = awaitRegistration();
        if (problem.isPresent()) {
            if (fresh) {
                stop();
            }
            throw new BadInputException("The cluster did not start: " + problem.get() + ". See the logs in "
                    + directory.resolve("log") + ".");
        }
    }

    private static ServerSocket bind(int port) throws IOException {
        try {
            return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
        } catch (BindException e) {
            throw new BadInputException(
                    "Port " + port + " cannot be used: " + e.getMessage() + ". Choose another with --port.", e);
        }
    }

    private void launch(String role, Function<Path, List<String>> command) throws IOException {
        Path log = Files.createDirectories(directory.resolve("log")).resolve(role + ".log");
        Process process = new ProcessBuilder(command.apply(log))
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();

        members.add(new Member(role, process.pid(), Member.startOf(process.toHandle())));
        save();
    }

    private void save() throws IOException {
        PendingFile.replace(directory.resolve(FILE), JsonFiles.write(new Stored(VERSION, port, members)));
    }

    private Optional<String> awaitRegistration() throws InterruptedException {

        for (long waited = 0; waited < START_TIMEOUT.toMillis(); waited += POLL.toMillis()) {
            Thread.sleep(POLL.toMillis());
            Optional<Member> dead = members.stream()
                    .filter(member -> member.process().isEmpty())
                    .findFirst();
            if (dead.isPresent()) {
                return Optional.of(dead.get().role + " has exited");
            }
            if (registeredTaskManagers() >= members.size() - 1) {
                return Optional.empty();
            }
        }
        return Optional.of("its TaskManagers did not register in " + START_TIMEOUT.toSeconds() + " seconds");
    }

    /** A TaskManager reports its slots a moment after it has registered. */
    private long registeredTaskManagers() {
        return address().get("/taskmanagers").stream()
                .flatMap(json -> json.findValues("slotsNumber").stream())
                .filter(slots -> slots.asInt() > 0)
                .count();
    }

    /** Checkpoints, savepoints and logs stay. */
    public void stop() throws IOException, InterruptedException {
        members.forEach(member -> member.process().ifPresent(ProcessHandle::destroy));
        for (long waited = 0; !members().isEmpty(); waited += POLL.toMillis()) {
            if (waited >= STOP_TIMEOUT.toMillis()) {
                members.forEach(member -> member.process().ifPresent(ProcessHandle::destroyForcibly));
            }
            Thread.sleep(POLL.toMillis());
        }
        members.clear();
        if (existsIn(directory)) {
            save();
            FileUtils.deleteDirectoryQuietly(directory.resolve("tmp").toFile());
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
