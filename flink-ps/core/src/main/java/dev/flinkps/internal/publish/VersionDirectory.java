package dev.flinkps.internal.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Folder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A directory of published versions: {@code versions/N.json} is a commit, and names files in {@code chunks}. */
public final class VersionDirectory {
    private static final Pattern COMMIT_FILE = Pattern.compile("versions/([0-9]{1,18})\\.json");
    private static final int MAX_COMMIT_BYTES = 16 << 20;
    private static final int FILE_BYTES = 16 << 20;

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

    static String nameOf(long number) {
        return "versions/" + number + ".json";
    }

    public Commit commit(long number) throws IOException {
        if (!folder.exists(nameOf(number))) {
            throw new BadInputException(folder.location() + " has no version " + number + ", only " + numbers() + ".");
        }
        try (InputStream in = folder.open(nameOf(number))) {
            Commit commit = decode(in.readNBytes(MAX_COMMIT_BYTES), nameOf(number));
            if (commit.number() != number) {
                throw new BadInputException(
                        folder.location() + "/" + nameOf(number) + " is of version " + commit.number() + ".");
            }
            return commit;
        }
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
        List<Long> numbers = numbers();
        long highest = numbers.isEmpty() ? 0 : numbers.get(numbers.size() - 1);
        for (int i = numbers.size() - 1; i >= 0; i--) {
            Optional<Commit> commit = unlessDamaged(numbers.get(i));
            if (commit.isPresent()) {
                return new Head(commit.get().run(), highest);
            }
        }
        return new Head("", highest);
    }

    private Optional<Commit> unlessDamaged(long number) throws IOException {
        try {
            return Optional.of(commit(number));
        } catch (Commit.OfLaterRelease e) {
            throw new BadInputException(folder.location() + ": " + e.getMessage(), e);
        } catch (BadInputException e) {
            return Optional.empty();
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
                    chunks.accept(verified(
                            in.readNBytes(Math.max(0, ByteBuffer.wrap(length).getInt())), file));
                }
            }
        }
    }

    private byte[] verified(byte[] chunk, String file) {
        try {
            return Chunk.verified(chunk).bytes();
        } catch (BadInputException e) {
            throw new BadInputException(folder.location() + "/" + file + ": " + e.getMessage(), e);
        }
    }

    void add(Commit commit) throws IOException {
        folder.replace(nameOf(commit.number()), commit.encode());
    }
}
