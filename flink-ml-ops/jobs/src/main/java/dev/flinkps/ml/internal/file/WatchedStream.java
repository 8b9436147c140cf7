package dev.flinkps.ml.internal.file;

import java.io.IOException;
import java.io.InputStream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Remembers a failure of the file system. Decoders report damage as an {@link IOException} too, but only a failure of the
 * file system is worth a retry.
 */
public final class WatchedStream extends InputStream {
    private final FSDataInputStream stored;
    private @Nullable IOException failure;

    public WatchedStream(FSDataInputStream stored) {
        this.stored = stored;
    }

    private interface Access {
        long run() throws IOException;
    }

    private long watch(Access access) throws IOException {
        try {
            return access.run();
        } catch (IOException e) {
            failure = e;
            throw e;
        } catch (RuntimeException e) {
            failure = new IOException(e);
            throw failure;
        }
    }

    @Override
    public int read() throws IOException {
        return (int) watch(stored::read);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        return (int) watch(() -> stored.read(into, offset, length));
    }

    public void seek(long offset) throws IOException {
        watch(() -> {
            stored.seek(offset);
            return offset;
        });
    }

    public long position() throws IOException {
        return watch(stored::getPos);
    }

    /** Throws what the file system threw, if anything. */
    public void rethrowFailure() throws IOException {
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public void close() throws IOException {
        stored.close();
    }
}
