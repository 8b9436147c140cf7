package dev.flinkps.internal.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.Forgotten;
import dev.flinkps.internal.store.RowVisitor;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A directory of published versions: {@code versions/N.json} is a commit, and names files in {@code chunks}. {@link Rollbacks} add more. */
public final class VersionDirectory {
    private static final Pattern COMMIT_FILE = Pattern.compile("[a-z]+/([0-9]{1,18})\\.json");
    private static final int MAX_COMMIT_BYTES = 16 << 20;
    private static final int FILE_BYTES = 16 << 20;

    private final Folder folder;
    /** No reader gets these rows, even before they have been erased from the files. */
    final Forgotten forgotten;

    public VersionDirectory(Folder folder) {
        forgotten = new Forgotten(List.of(folder));
        this.folder = folder;
    }

    /** Gathers one version's chunks into files, each chunk after its length. */
    public final class Writer implements Consumer<Chunk> {
        private final ByteArrayOutputStream content = new ByteArrayOutputStream();
        private final List<String> files = new ArrayList<>();
        private final String subfolder;
        private long number;

        public Writer() {
            this("chunks");
        }

        Writer(String subfolder) {
            this.subfolder = subfolder;
        }

        @Override
        public void accept(Chunk chunk) {
            number = chunk.id().number();
            content.writeBytes(ByteBuffer.allocate(Integer.BYTES)
                    .putInt(chunk.bytes().length)
                    .array());
            content.writeBytes(chunk.bytes());
            if (content.size() >= FILE_BYTES) {
                flush();
            }
        }

        private void flush() {
            try {
                files.add(subfolder + "/" + number + "-"
                        + UUID.randomUUID().toString().replace("-", ""));
                folder.write(files.get(files.size() - 1), content.toByteArray());
                content.reset();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** Returns the files' names, and is ready for the next version. */
        public List<String> finish() {
            if (content.size() > 0) {
                flush();
            }
            List<String> written = List.copyOf(files);
            files.clear();
            return written;
        }
    }

    /** Those of jobs and of rollbacks, rising. */
    public List<Long> numbers() throws IOException {
        return merged(numbersOfJobs(), Rollbacks.in(folder));
    }

    private static List<Long> merged(List<Long> ofJobs, Rollbacks rollbacks) {
        return Stream.concat(ofJobs.stream(), rollbacks.numbers().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** Those that no rollback keeps from readers, rising. A gate still may. */
    List<Long> allowedNumbers() throws IOException {
        // In this order, a version that is found without a hold was there before the hold. A rollback's number is then
        // higher.
        List<Long> ofJobs = numbersOfJobs();
        Rollbacks rollbacks = Rollbacks.in(folder);
        return merged(ofJobs, rollbacks).stream().filter(rollbacks::allow).toList();
    }

    List<Long> numbersOfJobs() throws IOException {
        return numbersAmong(folder.list("versions"));
    }

    static long highestOf(List<Long> rising) {
        return rising.isEmpty() ? 0 : rising.get(rising.size() - 1);
    }

    static List<Long> numbersAmong(List<String> files) {
        return files.stream()
                .map(COMMIT_FILE::matcher)
                .filter(Matcher::matches)
                .map(name -> Long.valueOf(name.group(1)))
                .sorted()
                .toList();
    }

    static String nameOf(long number) {
        return "versions/" + number + ".json";
    }

    /** A job may have used a number just as a rollback took it. The number is then the rollback's, and the job only builds on its own. */
    public Commit commit(long number) throws IOException {
        return folder.exists(Rollbacks.nameOf(number))
                ? commitIn(Rollbacks.nameOf(number), number)
                : commitOfJob(number);
    }

    public Commit commitOfJob(long number) throws IOException {
        if (!folder.exists(nameOf(number))) {
            throw new BadInputException(folder.location() + " has no version " + number + ", only " + numbers() + ".");
        }
        return commitIn(nameOf(number), number);
    }

    Commit commitIn(String file, long number) throws IOException {
        try (InputStream in = folder.open(file)) {
            Commit commit = decode(in.readNBytes(MAX_COMMIT_BYTES), file);
            if (commit.number() != number) {
                throw new BadInputException(folder.location() + "/" + file + " is of version " + commit.number() + ".");
            }
            return commit;
        }
    }

    /** All versions, oldest first. One that a running job removes meanwhile is left out. */
    public List<Commit> history() throws IOException {
        List<Commit> history = new ArrayList<>();
        for (long number : numbers()) {
            try {
                history.add(commit(number));
            } catch (IOException | BadInputException e) {
                if (numbers().contains(number)) {
                    throw e;
                }
            }
        }
        return history;
    }

    private Commit decode(byte[] bytes, String file) {
        try {
            return Commit.decode(bytes);
        } catch (Commit.OfLaterRelease e) {
            throw e;
        } catch (BadInputException e) {
            throw new BadInputException(folder.location() + "/" + file + ": " + e.getMessage(), e);
        }
    }

    /** Looks past damaged commits, since the next full version mends the directory. */
    public Head head() throws IOException {
        List<Long> numbers = numbersOfJobs();
        long highest = highestOf(numbers);
        long taken = Math.max(highest, Rollbacks.in(folder).newest());
        for (int i = numbers.size() - 1; i >= 0; i--) {
            Optional<Commit> commit = unlessDamaged(numbers.get(i));
            if (commit.isPresent()) {
                return new Head(
                        commit.get().run(),
                        highest,
                        taken,
                        commit.get().ruling().best());
            }
        }
        return new Head("", highest, taken, Baseline.NONE);
    }

    private Optional<Commit> unlessDamaged(long number) throws IOException {
        try {
            return Optional.of(commitOfJob(number));
        } catch (Commit.OfLaterRelease e) {
            throw new BadInputException(folder.location() + ": " + e.getMessage(), e);
        } catch (BadInputException e) {
            return Optional.empty();
        }
    }

    /** A version and those that it builds on, newest first, down to a full one or to one that the reader has. */
    List<Commit> chain(Commit newest, Optional<Commit> known) throws IOException {
        List<Commit> chain = new ArrayList<>(List.of(newest));
        for (Commit last = chain.get(0);
                last.parent() != 0
                        && !known.map(Commit::id).equals(Optional.of(new VersionId(last.life(), last.parent())));
                chain.add(last)) {
            last = commitOfJob(last.parent());
        }
        return chain;
    }

    void read(Commit commit, Consumer<byte[]> chunks) throws IOException {
        var unused = forgotten.refresh();
        for (String file : commit.files()) {
            if (!folder.exists(file)) {
                throw new BadInputException(
                        folder.location() + "/" + file + " is missing from version " + commit.number() + ".");
            }
            try (InputStream in = folder.open(file)) {
                for (byte[] length = in.readNBytes(Integer.BYTES);
                        length.length == Integer.BYTES;
                        length = in.readNBytes(Integer.BYTES)) {
                    chunks.accept(verified(
                            in.readNBytes(Math.max(0, ByteBuffer.wrap(length).getInt())), file));
                }
            }
        }
    }

    /**
     * Streams the rows that a version has, each once and with the slots that its chunk has. Only the keys that were changed since its snapshot are held in memory.
     *
     * @param visitorOf gives the visitor of a chunk's rows, or null to skip its table
     */
    public void forEachRow(Commit version, Function<Chunk, @Nullable RowVisitor> visitorOf) throws IOException {
        Map<String, LongOpenHashSet> overridden = new HashMap<>();
        for (Commit link : chain(version, Optional.empty())) {
            LongAdder chunks = new LongAdder();
            read(link, bytes -> {
                Chunk chunk = new Chunk(bytes);
                chunks.increment();
                RowVisitor rows = visitorOf.apply(chunk);
                if (rows != null) {
                    LongOpenHashSet newer = overridden.computeIfAbsent(chunk.table(), unused -> new LongOpenHashSet());
                    chunk.forEachRowWithSlots((key, values) -> {
                        if ((link.parent() == 0 ? !newer.contains(key) : newer.add(key)) && values.length > 0) {
                            rows.visit(key, values);
                        }
                    });
                }
            });
            if (chunks.sum() != link.chunks()) {
                throw new BadInputException(
                        "Version " + link.number() + " in " + folder.location() + " lacks a chunk.");
            }
        }
    }

    /** Writes a version's rows as a full snapshot for the given commit, and returns that with its new content. */
    Commit snapshot(Commit version, Commit as, Writer files) throws IOException {
        ChunkWriter writer = new ChunkWriter(as.id(), 0, files);
        int requests = forgotten.requests();
        forEachRow(version, chunk -> writer.rows(chunk.table(), chunk.width(), chunk.slots(), chunk.hasHalves()));
        writer.finish();
        Commit full = as.withContent(0, writer.chunks(), writer.bytes(), files.finish());
        if (forgotten.refresh() || forgotten.requests() > requests) {
            new Erasure(folder, forgotten).from(full.files());
        }
        return full;
    }

    private byte[] verified(byte[] chunk, String file) {
        try {
            return Erasure.from(Chunk.verified(chunk), forgotten).bytes();
        } catch (BadInputException e) {
            throw new BadInputException(folder.location() + "/" + file + ": " + e.getMessage(), e);
        }
    }

    void add(Commit commit) throws IOException {
        folder.replace(nameOf(commit.number()), commit.encode());
    }
}
