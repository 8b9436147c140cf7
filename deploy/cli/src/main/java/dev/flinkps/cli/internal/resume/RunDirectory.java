package dev.flinkps.cli.internal.resume;

import dev.flinkps.cli.internal.files.JsonFiles;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.SmallFiles;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.spec.ColumnSettings;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.core.fs.EntropyInjector;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/** A checkpoint directory: {@code run.json} says what is being trained, and a folder holds Flink's checkpoints. */
public final class RunDirectory implements AutoCloseable {
    private static final int LISTING_ATTEMPTS = 5;
    private static final String FILE = "run.json";

    /** All that an earlier release left if it was killed while it replaced the file. */
    private static final String SPARE = FILE + ".new";

    private static final String METADATA = "_metadata";
    private static final int VERSION = 1;
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final Pattern CHECKPOINT = Pattern.compile("chk-([0-9]{1,18})");

    /** The content of {@code run.json}. A resumed run must have the same identity. */
    record Run(int version, String id, Map<String, String> identity) {}

    /** What is done with a run that the directory already has. */
    enum Opening {
        /** It is refused if it has a checkpoint. */
        NEW,
        /** Likewise, but a job that has no checkpoint yet may still be running under its id. */
        NEW_WITH_SAME_ID,
        RESUME,
        /** It stays as it is until {@link #takeOver}, so that a command which is refused loses nothing. */
        REPLACE
    }

    /** As the user wrote it, for Flink. */
    private final Path given;

    private final Path root;
    private final FileSystem files;
    private final Closeable lock;
    private final Run run;
    private @Nullable RunDirectory replaced;

    private RunDirectory(Path root, Closeable lock, Run run) throws IOException {
        this.given = root;
        this.root = withoutEntropy(root);
        this.lock = lock;
        this.run = run;
        files = root.getFileSystem();
    }

    /**
     * Starts a run, or goes on with the one that is there.
     *
     * @param freed options that may change from now on
     * @param advice ends the refusal of other options
     */
    static RunDirectory open(
            String location, Map<String, String> options, Opening opening, Set<String> freed, String advice)
            throws IOException {
        boolean keepsId = opening == Opening.NEW_WITH_SAME_ID;
        Optional<java.nio.file.Path> local = Locations.local(location);
        String real = local.isPresent()
                ? Files.createDirectories(local.get()).toRealPath().toString()
                : location.replaceFirst("/$", "");
        Map<String, String> identity = new TreeMap<>(options);
        // Flink's checkpoints name their files by absolute path, and a copy would delete those of its original.
        identity.put("--checkpoint-dir", real);
        identity.keySet().removeAll(freed);
        Path root = Locations.flinkPath(real);
        Closeable lock = local.isPresent() ? lock(local.get()) : () -> {};
        try {
            Optional<Run> found = read(root);
            if (found.isPresent()) {
                RunDirectory earlier = new RunDirectory(root, lock, found.get());
                if (opening == Opening.REPLACE) {
                    RunDirectory next = new RunDirectory(
                            root, lock, new Run(VERSION, UUID.randomUUID().toString(), identity));
                    next.replaced = earlier;
                    return next;
                }
                if (opening == Opening.RESUME) {
                    earlier.requireIdentity(location, identity, advice);
                    earlier.requireOwnCheckpoints(location);
                    if (earlier.run.identity.keySet().removeAll(freed)) {
                        earlier.write();
                    }
                    return earlier;
                }
                Require.that(
                        earlier.latestCheckpoint().isEmpty(),
                        location
                                + " holds checkpoints of an unfinished run. Pass --resume to continue it, or choose another directory.");
                if (!keepsId) {
                    earlier.discardCheckpoints();
                    earlier.files.delete(earlier.checkpointMark(), false);
                }
            }
            String id = found.filter(earlier -> keepsId)
                    .map(Run::id)
                    .orElseGet(() -> UUID.randomUUID().toString());
            RunDirectory fresh = new RunDirectory(root, lock, new Run(VERSION, id, identity));
            fresh.write();
            return fresh;
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    /** Ends the run that this one replaces. Its checkpoints must stay if this one starts from a savepoint, which may be among them. */
    void takeOver(boolean keepsCheckpoints) throws IOException {
        RunDirectory earlier = replaced;
        if (earlier != null) {
            replaced = null;
            files.mkdirs(storedCheckpoints());
            write();
            files.delete(earlier.checkpointMark(), false);
            if (!keepsCheckpoints) {
                earlier.discardCheckpoints();
            }
        }
    }

    /** Deletes the directory, unless another run has checkpoints in it. */
    void delete() throws IOException {
        discardCheckpoints();
        if (foldersIn(root).isEmpty()) {
            files.delete(root, true);
        }
    }

    /** What a directory holds of an earlier run, as seen without taking its lock. */
    record Earlier(Run run, Optional<String> latestCheckpoint) {}

    static Optional<Earlier> peek(String location) throws IOException {
        Path root = Locations.flinkPath(location);
        Optional<Run> run = read(root);
        return run.isEmpty()
                ? Optional.empty()
                : Optional.of(new Earlier(run.get(), new RunDirectory(root, () -> {}, run.get()).latestCheckpoint()));
    }

    private static Closeable lock(java.nio.file.Path folder) throws IOException {
        FileChannel channel =
                FileChannel.open(folder.resolve("run.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() == null) {
            channel.close();
            throw new BadInputException(folder + " is in use by another run.");
        }
        return channel;
    }

    /** Where a path has the key for entropy injection, Flink writes a checkpoint's metadata to the path without it. */
    private static Path withoutEntropy(Path path) throws IOException {
        return EntropyInjector.removeEntropyMarkerIfPresent(path.getFileSystem(), path);
    }

    private void write() throws IOException {
        SmallFiles.replace(root.toString(), FILE, JsonFiles.write(run));
    }

    private static Optional<Run> read(Path root) throws IOException {
        Path folder = withoutEntropy(root);
        for (String name : List.of(FILE, SPARE)) {
            Optional<byte[]> content = SmallFiles.read(folder.toString(), name, MAX_FILE_BYTES);
            if (content.isPresent()) {
                String file = new Path(folder, name).toString();
                Run run = JsonFiles.read(content.get(), file, Run.class, VERSION);
                run.identity.computeIfPresent("--data", (option, text) -> withoutChangeableColumns(text));
                Require.that(run.id.matches("[0-9a-f-]{36}"), file + " is damaged: it has no run id.");
                return Optional.of(run);
            }
        }
        return Optional.empty();
    }

    /** Release 0.3 has stored all settings of a stream's columns, as "topic clicks, read as {cross=a:b, format=json}". */
    private static String withoutChangeableColumns(String data) {
        Matcher stream = Pattern.compile("(?s)((?![0-9]+ bytes in ).*, read as \\{)(.*)}")
                .matcher(data);
        return !stream.matches()
                ? data
                : Arrays.stream(stream.group(2).split(", (?=[a-z-]+=)", -1))
                        .filter(entry -> ColumnSettings.CHANGEABLE.stream()
                                .noneMatch(setting -> entry.startsWith(setting.name() + "=")))
                        .collect(Collectors.joining(", ", stream.group(1), "}"));
    }

    private void requireIdentity(String location, Map<String, String> identity, String advice) {
        String differences = identity.keySet().stream()
                .filter(option -> run.identity.containsKey(option))
                .filter(option -> !Objects.equals(identity.get(option), run.identity.get(option)))
                .map(option -> option + " was " + run.identity.get(option) + ", and is now " + identity.get(option))
                .collect(Collectors.joining("; "));
        Require.that(
                differences.isEmpty(),
                "Cannot resume the run in " + location + ": " + differences + "."
                        + (differences.startsWith("--optimizer ") ? " To change it, pass --reset-slots." : "")
                        + (advice.isEmpty() && !differences.startsWith("--optimizer ")
                                ? " Leave that as it was, or start a new run in another directory."
                                : advice));
    }

    /** With a damaged id, the run would seem to have no checkpoint, and start afresh. */
    private void requireOwnCheckpoints(String location) throws IOException {
        Require.that(
                files.exists(storedCheckpoints())
                        || foldersIn(root).stream()
                                .noneMatch(folder -> folder.getName().matches("checkpoints-[0-9a-f-]{36}")),
                location + "/" + FILE + " is damaged, or of another run: the checkpoints beside it have another id.");
    }

    public String id() {
        return run.id;
    }

    /** For Flink's settings. */
    Path checkpoints() {
        return new Path(given, "checkpoints-" + run.id);
    }

    private Path storedCheckpoints() {
        return new Path(root, checkpoints().getName());
    }

    /** The file that a {@link CheckpointMark} writes. */
    public Path checkpointMark() {
        return new Path(root, "checkpointed-" + run.id);
    }

    /** Whether a job with a {@link CheckpointMark} has ever completed a checkpoint. Release 0.1 has no marks, and is taken to have. */
    public boolean hasCheckpointed() throws IOException {
        return files.exists(checkpointMark()) || !run.identity.containsKey("--split");
    }

    /** Presto's S3 client takes some stores' folders for files, so a remote checkpoint is named by its metadata. */
    public static String pointerTo(String checkpoint) {
        return Locations.local(checkpoint).isPresent() || checkpoint.endsWith("/" + METADATA)
                ? checkpoint
                : new Path(checkpoint, METADATA).toString();
    }

    public static void requireSavepoint(String location) throws IOException {
        Require.that(
                isCheckpoint(Locations.flinkPath(location)), location + " is not a savepoint: it has no _metadata.");
    }

    private static boolean isCheckpoint(Path folder) throws IOException {
        return folder.getFileSystem().exists(folder.getName().equals(METADATA) ? folder : new Path(folder, METADATA));
    }

    /** Each resumed job has a folder of its own, and numbers its checkpoints on. A savepoint shows no number, so its time decides. */
    public Optional<String> latestCheckpoint() throws IOException {
        List<FileStatus> all = metadataFiles();
        Optional<FileStatus> numbered =
                all.stream().filter(file -> numberOf(file) >= 0).max(Comparator.comparingLong(RunDirectory::numberOf));
        return Stream.concat(all.stream().filter(file -> numberOf(file) < 0), numbered.stream())
                .max(Comparator.comparingLong(FileStatus::getModificationTime))
                .map(file -> file.getPath().getParent().toString());
    }

    private List<FileStatus> metadataFiles() throws IOException {
        List<FileStatus> found = new ArrayList<>();
        for (Path folder : foldersIn(storedCheckpoints())) {
            for (Path candidate : folder.getName().startsWith("savepoint-") ? List.of(folder) : foldersIn(folder)) {
                try {
                    found.add(files.getFileStatus(new Path(candidate, METADATA)));
                } catch (FileNotFoundException e) {
                    // It is no checkpoint, or Flink has just discarded it.
                }
            }
        }
        return found;
    }

    /** A listing fails if Flink discards a checkpoint meanwhile, which goes on for a moment after a job's end. */
    private List<Path> foldersIn(Path folder) throws IOException {
        for (int attempt = 1; files.exists(folder); attempt++) {
            try {
                FileStatus[] found = files.listStatus(folder);
                if (found == null) {
                    throw new FileNotFoundException("Could not list " + folder + ".");
                }
                return Arrays.stream(found)
                        .filter(FileStatus::isDir)
                        .map(FileStatus::getPath)
                        .toList();
            } catch (FileNotFoundException e) {
                if (attempt == LISTING_ATTEMPTS) {
                    throw e;
                }
            }
        }
        return List.of();
    }

    private static long numberOf(FileStatus metadata) {
        Matcher name = CHECKPOINT.matcher(metadata.getPath().getParent().getName());
        return name.matches() ? Long.parseLong(name.group(1)) : -1;
    }

    /** The metadata goes first, so that a kill cannot leave a checkpoint that looks whole and is not. */
    public void discardCheckpoints() throws IOException {
        for (FileStatus metadata : metadataFiles()) {
            files.delete(metadata.getPath(), false);
        }
        files.delete(storedCheckpoints(), true);
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
