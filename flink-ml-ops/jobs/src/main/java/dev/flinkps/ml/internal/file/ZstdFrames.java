package dev.flinkps.ml.internal.file;

import com.github.luben.zstd.ZstdDecompressCtx;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Unpacks zstd. The library's own stream ends without an error where a file is cut short soon after a whole frame. */
final class ZstdFrames extends InputStream {
    private static final int BUFFER_BYTES = 1 << 16;

    private final InputStream source;
    private final ZstdDecompressCtx decoder = new ZstdDecompressCtx();
    private final byte[] transfer = new byte[BUFFER_BYTES];
    private final ByteBuffer packed = ByteBuffer.allocateDirect(BUFFER_BYTES).limit(0);
    private final ByteBuffer plain = ByteBuffer.allocateDirect(BUFFER_BYTES).limit(0);
    private boolean betweenFrames = true;

    ZstdFrames(InputStream source) {
        this.source = source;
    }

    @Override
    public int read() throws IOException {
        return fill() ? plain.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length > 0 && !fill()) {
            return -1;
        }
        int count = Math.min(length, plain.remaining());
        plain.get(into, offset, count);
        return count;
    }

    private boolean fill() throws IOException {
        while (!plain.hasRemaining()) {
            if (!packed.hasRemaining()) {
                packed.clear()
                        .put(transfer, 0, source.readNBytes(transfer, 0, transfer.length))
                        .flip();
            }
            boolean sourceEnded = !packed.hasRemaining();
            if (sourceEnded && betweenFrames) {
                return false;
            }
            betweenFrames = decoder.decompressDirectByteBufferStream(plain.clear(), packed);
            plain.flip();
            if (sourceEnded && !betweenFrames && !plain.hasRemaining()) {
                throw new EOFException("The last frame has no end.");
            }
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        decoder.close();
        source.close();
    }
}
