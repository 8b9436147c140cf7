package dev.flinkps.ml.internal.file;

import java.io.IOException;
import org.apache.flink.core.fs.FSDataInputStream;

/** A file in memory, whose file system can be made to fail. */
public final class StoredBytes extends FSDataInputStream {
    public static final String FAILURE = "The disk is gone.";

    private final byte[] bytes;
    private int position;
    private long bytesRead;
    private long failAfter = Long.MAX_VALUE;

    public StoredBytes(byte[] bytes) {
        this.bytes = bytes;
    }

    public StoredBytes failingAfter(long readableBytes) {
        failAfter = readableBytes;
        return this;
    }

    @Override
    public void seek(long offset) {
        position = Math.toIntExact(offset);
    }

    @Override
    public long getPos() {
        return position;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = Math.min(length, bytes.length - position);
        if (count <= 0) {
            return length == 0 ? 0 : -1;
        }
        bytesRead += count;
        if (bytesRead > failAfter) {
            throw new IOException(FAILURE);
        }
        System.arraycopy(bytes, position, into, offset, count);
        position += count;
        return count;
    }
}
