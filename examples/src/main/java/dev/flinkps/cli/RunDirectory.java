package dev.flinkps.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** A checkpoint directory: {@code run.json} says what is being trained, and a folder holds Flink's checkpoints. */
final class RunDirectory implements AutoCloseable {
    private static final String FILE = "run.json";
    private static final int VERSION = 1;
    private static final Pattern CHECKPOINT = Pattern.compile("chk-([0-9]{1,18})");

    /** The content of {@code run.json}. A resumed run must have the same identity. */
    record Run(int version, String id, Map<String, String> identity) {}

    private final Path root;
    private final FileChannel lock;
    private final Run run;

    private RunDirectory(Path root, FileChannel lock, Run run) {
        this.root = root;
        this.lock = lock;
        this.run = run;
    }

    static RunDirectory open(Path root, Map<String, String> options, boolean resume) throws IOException {
        Map<String, String> identity = new TreeMap<>(options);
        // Flink's checkpoints name their files by absolute path, and a copy would delete those of its original.
        identity.put(
                "--checkpoint-dir", Files.createDirectories(root).toRealPath().toString());
        FileChannel lock =
                FileChannel.open(root.resolve("run.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            Require.that(lock.tryLock() != null, root + " is in use by another run.");
            if (Files.exists(root.resolve(FILE))) {
                RunDirectory earlier = new RunDirectory(root, lock, read(root.resolve(FILE)));
                if (resume) {
                    earlier.requireIdentity(identity);
                    return earlier;
                }
                Require.that(
                        earlier.latestCheckpoint().isEmpty(),
                        root
                                + " holds checkpoints of an unfinished run. Pass --resume to continue it, or choose another directory.");
                earlier.discardCheckpoints();
            }
            Run run = new Run(VERSION, UUID.randomUUID().toString(), identity);
            Path partial = Files.write(
                    root.resolve(FILE + ".tmp"),
                    new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsBytes(run));
            Files.move(partial, root.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
            return new RunDirectory(root, lock, run);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    private static Run read(Path file) throws IOException {
        try {
            Run run = new ObjectMapper()
                    .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                    .readValue(file.toFile(), Run.class);
            Require.that(run != null && run.id.matches("[0-9a-f-]{36}"), file + " is damaged: it has no run id.");
            Require.that(
                    run.version == VERSION,
                    file + " has format version " + run.version + ", but this release reads version " + VERSION + ".");
            return run;
        } catch (JsonProcessingException e) {
            throw new BadInputException(file + " is damaged: " + e.getOriginalMessage(), e);
        }
    }

    private void requireIdentity(Map<String, String> identity) {
        String differences = identity.keySet().stream()
                .filter(option -> run.identity.containsKey(option))
                .filter(option -> !Objects.equals(identity.get(option), run.identity.get(option)))
                .map(option -> option + " was " + run.identity.get(option) + ", and is now " + identity.get(option))
                .collect(Collectors.joining("; "));
        Require.that(differences.isEmpty(), "Cannot resume the run in " + root + ": " + differences + ".");
    }

    String id() {
        return run.id;
    }

    Path checkpoints() {
        return root.resolve("checkpoints-" + run.id);
    }

    /** Each resumed job has a folder of its own, and numbers its checkpoints on from the one that it restored. */
    Optional<Path> latestCheckpoint() throws IOException {
        if (!Files.isDirectory(checkpoints())) {
            return Optional.empty();
        }
        try (Stream<Path> folders = Files.walk(checkpoints(), 2)) {
            return folders.filter(folder -> numberOf(folder) >= 0 && Files.exists(folder.resolve("_metadata")))
                    .max(Comparator.comparingLong(RunDirectory::numberOf));
        }
    }

    private static long numberOf(Path folder) {
        Matcher name = CHECKPOINT.matcher(folder.getFileName().toString());
        return name.matches() ? Long.parseLong(name.group(1)) : -1;
    }

    /** Renames first, so that a kill cannot leave a checkpoint that looks whole and is not. */
    void discardCheckpoints() throws IOException {
        Path discarded = root.resolve("discarded-" + run.id);
        FileUtils.deleteDirectory(discarded.toFile());
        if (Files.exists(checkpoints())) {
            FileUtils.deleteDirectory(Files.move(checkpoints(), discarded).toFile());
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
