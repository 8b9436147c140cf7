package dev.flinkps.ml.internal.roll;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;

/** Bytes that one thread appends and any thread then reads. Unlike a channel, it outlives a reader that Flink interrupts. */
final class TemporaryFile implements Closeable {
    private static final int BUFFER_BYTES = 1 << 16;

    private final RandomAccessFile file;
    private long size;

    final DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new Appender(), BUFFER_BYTES));

    TemporaryFile() throws IOException {
        File name = Files.createTempFile("flink-ps-features-", null).toFile();
        file = new RandomAccessFile(name, "rw");
        // On Unix the name goes at once, so that not even a kill leaves the file behind.
        if (!name.delete()) {
            name.deleteOnExit();
        }
    }

    private final class Appender extends OutputStream {
        @Override
        public void write(int one) throws IOException {
            write(new byte[] {(byte) one}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            synchronized (file) {
                file.seek(size);
                file.write(bytes, offset, length);
                size += length;
            }
        }
    }

    /** Makes all that has been appended readable, and returns its size. */
    long flush() throws IOException {
        out.flush();
        return size;
    }

    DataInputStream from(long position) {
        return new DataInputStream(new BufferedInputStream(unbuffered(position), BUFFER_BYTES));
    }

    InputStream unbuffered(long position) {
        return new InputStream() {
            private long at = position;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                synchronized (file) {
                    file.seek(at);
                    int count = file.read(into, offset, length);
                    at += Math.max(0, count);
                    return count;
                }
            }
        };
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
