package dev.flinkps.data;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/**
 * A local file's new content, written under a hidden name until it is committed. Readers thus see the old content or the new, and
 * nothing between. Closing it without a commit leaves the file as it was.
 */
public final class PendingFile implements Closeable {
    private final Path target;
    private final Path temporary;
    private final OutputStream out;

    /** Creates the file's folders as needed. */
    public PendingFile(Path file) throws IOException {
        target = file.toAbsolutePath();
        temporary = target.resolveSibling("." + target.getFileName() + "." + UUID.randomUUID() + ".tmp");
        Files.createDirectories(target.getParent());
        out = Files.newOutputStream(temporary);
    }

    /** Gives a file this content, all at once. */
    public static void replace(Path file, byte[] content) throws IOException {
        try (PendingFile pending = new PendingFile(file)) {
            pending.out.write(content);
            pending.commit();
        }
    }

    /** Also deletes the content if the process is stopped before the commit. Java remembers each such file, so it suits only commands. */
    public PendingFile deletedOnExit() {
        temporary.toFile().deleteOnExit();
        return this;
    }

    /** Has no buffer. It may be closed before the commit. */
    public OutputStream out() {
        return out;
    }

    /** Waits until the content is on the disk, and then puts it in the file's place. */
    public void commit() throws IOException {
        out.close();
        // A channel would fail in a task that Flink has interrupted, which must still give up its claim.
        try (RandomAccessFile written = new RandomAccessFile(temporary.toFile(), "rw")) {
            written.getFD().sync();
        }
        Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void close() throws IOException {
        try (out) {
            Files.deleteIfExists(temporary);
        }
    }
}
