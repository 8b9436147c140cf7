package dev.flinkps.internal.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.wire.Seal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A trace as it is stored: a magic number, then frames of length, CRC-32C and content. The first frame is the header, and
 * {@link Frames} describes the others. An instance reads frames at any offset.
 */
public final class TraceFile implements AutoCloseable {
    static final int FRAME_OVERHEAD = 2 * Integer.BYTES;
    static final int MAX_FRAME_BYTES = 1 << 24;
    private static final byte[] MAGIC = "FPSTRACE".getBytes(UTF_8);

    private final Path file;
    private final FileChannel channel;

    TraceFile(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new BadInputException(file + ": no such file.");
        }
        this.file = file;
        channel = FileChannel.open(file);
    }

    /** The bytes that a trace starts with. */
    public static byte[] start(byte[] header) {
        return ByteBuffer.allocate(MAGIC.length + FRAME_OVERHEAD + header.length)
                .put(MAGIC)
                .put(frame(header))
                .array();
    }

    public static byte[] frame(byte[] content) {
        return ByteBuffer.allocate(FRAME_OVERHEAD + content.length)
                .putInt(content.length)
                .putInt(Seal.checksumOf(content, 0, content.length))
                .put(content)
                .array();
    }

    public static TraceHeader readHeader(Path file) throws IOException {
        try (TraceFile trace = new TraceFile(file)) {
            return trace.header();
        }
    }

    /** Whether the first so many bytes of a trace end with the frame that says it is {@link Frames#full full}. */
    public static boolean isFull(Path file, long length) throws IOException {
        byte[] last = frame(Frames.full());
        try (TraceFile trace = new TraceFile(file)) {
            return length >= last.length && Arrays.equals(trace.read(length - last.length, last.length), last);
        }
    }

    TraceHeader header() throws IOException {
        if (!Arrays.equals(read(0, MAGIC.length), MAGIC)) {
            throw new BadInputException(file + " is not a flink-ps trace.");
        }
        byte[] content = contentAt(MAGIC.length);
        if (content == null) {
            throw new BadInputException(file + " is truncated or damaged in its header.");
        }
        return TraceHeader.decode(file.toString(), content);
    }

    /** Where the frame after the header starts. */
    long firstOffset() throws IOException {
        return (long) MAGIC.length + FRAME_OVERHEAD + lengthAt(MAGIC.length);
    }

    long size() throws IOException {
        return channel.size();
    }

    /** The length of a frame's content, or 0 if it has none that is possible. */
    int lengthAt(long offset) throws IOException {
        byte[] bytes = read(offset, Integer.BYTES);
        int length = bytes.length == Integer.BYTES ? ByteBuffer.wrap(bytes).getInt() : 0;
        return length < 0 || length > MAX_FRAME_BYTES ? 0 : length;
    }

    /** Null if the frame is cut off or damaged. */
    byte @Nullable [] contentAt(long offset) throws IOException {
        int length = lengthAt(offset);
        byte[] frame = read(offset, FRAME_OVERHEAD + length);
        return length > 0
                        && frame.length == FRAME_OVERHEAD + length
                        && ByteBuffer.wrap(frame).getInt(Integer.BYTES)
                                == Seal.checksumOf(frame, FRAME_OVERHEAD, length)
                ? Arrays.copyOfRange(frame, FRAME_OVERHEAD, frame.length)
                : null;
    }

    /** Fewer bytes where the file ends. */
    private byte[] read(long offset, int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        while (bytes.hasRemaining()) {
            if (channel.read(bytes, offset + bytes.position()) < 0) {
                return Arrays.copyOf(bytes.array(), bytes.position());
            }
        }
        return bytes.array();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
