package dev.flinkps.internal.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.model.Folder;
import dev.flinkps.internal.store.RowVisitor;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A directory of published versions: {@code versions/N.json} is a commit, and names files in {@code chunks}. */
public final class VersionDirectory {
    private static final Pattern COMMIT_FILE = Pattern.compile("versions/([0-9]{1,18})\\.json");
    private static final int MAX_COMMIT_BYTES = 16 << 20;
    private static final int FILE_BYTES = 16 << 20;
    private static final int LONGEST_CHAIN = 32;

    private final Folder folder;

    public VersionDirectory(Folder folder) {
        this.folder = folder;
    }

    /** Gathers one version's chunks into files, each chunk after its length. */
    public final class Writer implements Consumer<Chunk> {
        private final ByteArrayOutputStream content = new ByteArrayOutputStream();
        private final List<String> files = new ArrayList<>();
        private long number;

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
                files.add(
                        "chunks/" + number + "-" + UUID.randomUUID().toString().replace("-", ""));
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

    /** Rising. */
    public List<Long> numbers() throws IOException {
        return folder.list("versions").stream()
                .map(COMMIT_FILE::matcher)
                .filter(Matcher::matches)
                .map(name -> Long.valueOf(name.group(1)))
                .sorted()
                .toList();
    }

    private static String nameOf(long number) {
        return "versions/" + number + ".json";
    }

    public Commit commit(long number) throws IOException {
        if (!folder.exists(nameOf(number))) {
            throw new BadInputException(folder.location() + " has no version " + number + ", only " + numbers() + ".");
        }
        try (InputStream in = folder.open(nameOf(number))) {
            return Commit.decode(in.readNBytes(MAX_COMMIT_BYTES));
        }
    }

    /** A version and those that it builds on, newest first, down to a full one or to one that the reader has. */
    List<Commit> chain(long number, Optional<Commit> known) throws IOException {
        List<Commit> chain = new ArrayList<>(List.of(commit(number)));
        for (Commit last = chain.get(0);
                last.parent() != 0
                        && !known.map(Commit::id).equals(Optional.of(new VersionId(last.life(), last.parent())));
                chain.add(last)) {
            last = commit(last.parent());
        }
        return chain;
    }

    void read(Commit commit, Consumer<byte[]> chunks) throws IOException {
        for (String file : commit.files()) {
            if (!folder.exists(file)) {
                throw new BadInputException(
                        folder.location() + "/" + file + " is missing from version " + commit.number() + ".");
            }
            try (InputStream in = folder.open(file)) {
                for (byte[] length = in.readNBytes(Integer.BYTES);
                        length.length == Integer.BYTES;
                        length = in.readNBytes(Integer.BYTES)) {
                    chunks.accept(
                            in.readNBytes(Math.max(0, ByteBuffer.wrap(length).getInt())));
                }
            }
        }
    }

    public void add(Commit commit) throws IOException {
        folder.replace(nameOf(commit.number()), commit.encode());
    }

    /** Makes a version a full snapshot if its chain has grown long, or larger than its base. Only the changed keys are held in memory. */
    public void compact(long number) throws IOException {
        List<Commit> chain = chain(number, Optional.empty());
        Commit base = chain.get(chain.size() - 1);
        if (chain.size() <= LONGEST_CHAIN
                && chain.stream().mapToLong(Commit::bytes).sum() <= 3 * base.bytes()) {
            return;
        }
        Writer files = new Writer();
        ChunkWriter writer = new ChunkWriter(chain.get(0).id(), 0, files);
        Map<String, LongOpenHashSet> overridden = new HashMap<>();
        for (Commit link : chain) {
            LongAdder chunks = new LongAdder();
            read(link, bytes -> {
                Chunk chunk = Chunk.verified(bytes);
                chunks.increment();
                LongOpenHashSet newer = overridden.computeIfAbsent(chunk.table(), unused -> new LongOpenHashSet());
                RowVisitor rows = writer.rows(chunk.table(), chunk.width());
                chunk.forEachRow((key, values) -> {
                    if ((link.parent() == 0 ? !newer.contains(key) : newer.add(key)) && values.length > 0) {
                        rows.visit(key, values);
                    }
                });
            });
            if (chunks.sum() != link.chunks()) {
                throw new BadInputException(
                        "Version " + link.number() + " in " + folder.location() + " lacks a chunk.");
            }
        }
        writer.finish();
        add(chain.get(0).withContent(0, writer.chunks(), writer.bytes(), files.finish()));
    }

    /** Keeps the newest versions, the newest that was not held back, and what these build on. */
    public void retain(int versions) throws IOException {
        List<Long> numbers = numbers();
        Set<Long> parents = new HashSet<>();
        Set<String> files = new HashSet<>();
        boolean servable = false;
        for (int age = 0; age < numbers.size(); age++) {
            long number = numbers.get(numbers.size() - 1 - age);
            Commit commit;
            try {
                commit = commit(number);
            } catch (BadInputException e) {
                // Nobody can read it, and it must not stay in the way for ever.
                folder.delete(nameOf(number));
                continue;
            }
            if (age < versions || parents.contains(commit.number()) || (!servable && !commit.heldBack())) {
                servable |= !commit.heldBack();
                parents.add(commit.parent());
                files.addAll(commit.files());
            } else {
                folder.delete(nameOf(commit.number()));
            }
        }
        for (String file : folder.list("chunks")) {
            Matcher name = Commit.FILE.matcher(file);
            // Those of later versions are waiting for their commit.
            if (name.matches()
                    && !files.contains(file)
                    && Long.parseLong(name.group(1)) <= numbers.get(numbers.size() - 1)) {
                folder.delete(file);
            }
        }
    }
}
