package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** A Flink distribution that {@code FLINK_PS_STOCK_FLINKS} lists, started with its own scripts. */
final class StockFlink implements AutoCloseable {
    static final String JAR =
            Processes.ROOT.resolve("examples/target/flink-ps-job.jar").toString();

    final Rest rest;
    private final String home;
    private final Path folder;
    private Path lib;
    private final List<Process> started = new ArrayList<>();

    static Stream<String> distributions() {
        return Arrays.stream(
                System.getenv().getOrDefault("FLINK_PS_STOCK_FLINKS", "none").split(":", -1));
    }

    /** Writes the distribution's configuration, on loopback and on free ports, with more settings. */
    StockFlink(String home, Path folder, Map<String, String> settings) throws IOException {
        Assumptions.assumeFalse(home.equals("none"), "FLINK_PS_STOCK_FLINKS names no Flink distribution");
        this.home = home;
        this.folder = folder;
        lib = Path.of(home, "lib");
        int[] ports = Await.freePorts(2);
        Path conf = Files.createDirectories(folder.resolve("conf"));
        List<String> config = new ArrayList<>(List.of(
                "rest.port: " + ports[0],
                "jobmanager.rpc.port: " + ports[1],
                "jobmanager.memory.process.size: 1600m",
                "taskmanager.memory.process.size: 1728m",
                "io.tmp.dirs: " + folder,
                "web.tmpdir: " + folder,
                // Flink keeps its copy of a jar from --jars, and would run that of an earlier build.
                "user.artifacts.base-dir: " + folder.resolve("artifacts"),
                Files.readAllLines(Path.of(home, "conf", "config.yaml")).stream()
                        .filter(line -> line.contains("--add-opens"))
                        .findFirst()
                        .orElseThrow()
                        .replaceFirst("^\\s*all:", "env.java.opts.all:")));
        Stream.of(
                        "rest.address",
                        "rest.bind-address",
                        "jobmanager.rpc.address",
                        "jobmanager.bind-host",
                        "taskmanager.host",
                        "taskmanager.bind-host")
                .forEach(key -> config.add(key + ": 127.0.0.1"));
        settings.forEach((key, value) -> config.add(key + ": " + value));
        Files.write(conf.resolve("config.yaml"), config);
        for (File file : new File(home, "conf").listFiles((unused, name) -> name.startsWith("log4j"))) {
            Files.copy(file.toPath(), conf.resolve(file.getName()));
        }
        rest = new Rest("127.0.0.1:" + ports[0]);
    }

    /** Turns on a plugin from the distribution's folder {@code opt}. */
    void enable(String plugin) throws IOException {
        enable("opt", plugin);
    }

    void enable(String from, String plugin) throws IOException {
        File[] jars = new File(home, from).listFiles((unused, name) -> name.startsWith(plugin));
        assertThat(jars).as("%s in %s/%s", plugin, home, from).hasSize(1);
        Files.copy(
                jars[0].toPath(),
                Files.createDirectories(folder.resolve("plugins/" + plugin)).resolve(jars[0].getName()));
    }

    /** Gives this test a folder {@code lib} of its own, with one more jar. */
    void addToLib(Path jar) throws IOException {
        lib = Files.createDirectories(folder.resolve("lib"));
        Files.createSymbolicLink(lib.resolve(jar.getFileName()), jar);
        for (File own : new File(home, "lib").listFiles()) {
            Files.createSymbolicLink(lib.resolve(own.getName()), own.toPath());
        }
    }

    List<String> script(String arguments) throws IOException {
        return Stream.concat(
                        Stream.of(
                                "env",
                                "FLINK_CONF_DIR=" + folder.resolve("conf"),
                                "FLINK_PLUGINS_DIR=" + Files.createDirectories(folder.resolve("plugins")),
                                "FLINK_LOG_DIR=" + Files.createDirectories(folder.resolve("log")),
                                "FLINK_PID_DIR=" + folder,
                                "FLINK_LIB_DIR=" + lib,
                                "bash"),
                        Arrays.stream((home + "/bin/" + arguments).split(" ", -1)))
                .toList();
    }

    Process daemon(String arguments) throws IOException {
        return start(script(arguments));
    }

    Process application(String arguments) throws IOException {
        return daemon("standalone-job.sh start-foreground --job-classname dev.flinkps.cli.JobMain --jars " + JAR
                + " -- " + arguments);
    }

    /** The ZooKeeper that comes with Flink. */
    void zooKeeper(int port) throws IOException {
        Path config = Files.write(
                folder.resolve("zoo.cfg"),
                List.of(
                        "tickTime=500",
                        "maxSessionTimeout=60000",
                        "dataDir=" + folder.resolve("zookeeper"),
                        "clientPort=" + port,
                        "clientPortAddress=127.0.0.1",
                        "admin.enableServer=false"));
        start(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                home + "/lib/*",
                "org.apache.flink.runtime.zookeeper.FlinkZooKeeperQuorumPeer",
                "--zkConfigFile",
                config.toString(),
                "--peerId",
                "1"));
    }

    private Process start(List<String> command) throws IOException {
        Process process = new Processes(Files.createTempDirectory(folder, "daemon")).start(command);
        started.add(process);
        return process;
    }

    static void kill(Process process) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }

    void killAll() {
        started.forEach(StockFlink::kill);
        started.clear();
    }

    @Override
    public void close() {
        killAll();
    }
}
