package dev.flinkps.internal.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.wire.WireReader;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A trace as it is stored: a magic number, then frames of length, CRC-32C and content. The first frame is the header,
 * and each further one a chunk of a {@link TraceLog}.
 *
 * @param events for each server
 * @param damage why reading stopped before the end of the file, if it did
 */
public record TraceFile(TraceHeader header, List<List<TraceEvent>> events, Optional<String> damage) {
    private static final byte[] MAGIC = "FPSTRACE".getBytes(UTF_8);
    private static final int FRAME_OVERHEAD = 2 * Integer.BYTES;
    private static final int MAX_FRAME_BYTES = 1 << 24;
    private static final long MAX_FILE_BYTES = 256 << 20;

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
                .putInt(checksum(content))
                .put(content)
                .array();
    }

    private static int checksum(byte[] content) {
        CRC32C crc = new CRC32C();
        crc.update(content);
        return (int) crc.getValue();
    }

    public static TraceHeader readHeader(Path file) throws IOException {
        try (InputStream in = open(file)) {
            return header(file, in);
        }
    }

    /** Reads as far as the file is whole. */
    public static TraceFile read(Path file) throws IOException {
        try (InputStream in = open(file)) {
            long size = Files.size(file);
            if (size > MAX_FILE_BYTES) {
                throw new BadInputException(file + " is larger than the limit of 256 MiB for a replay.");
            }
            TraceHeader header = header(file, in);
            List<List<TraceEvent>> events = Stream.<List<TraceEvent>>generate(ArrayList::new)
                    .limit(header.servers())
                    .toList();
            for (long offset = start(header.encode()).length; offset < size; ) {
                byte[] content = nextFrame(in);
                if (content == null) {
                    return new TraceFile(header, events, Optional.of("is cut off or damaged at byte " + offset));
                }
                WireReader chunk = new WireReader(content);
                List<TraceEvent> ofServer = events.get(chunk.integer());
                while (chunk.hasMore()) {
                    ofServer.add(TraceEvent.read(chunk));
                }
                offset += FRAME_OVERHEAD + content.length;
            }
            return new TraceFile(header, events, Optional.empty());
        }
    }

    private static InputStream open(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new BadInputException(file + ": no such file.");
        }
        return new BufferedInputStream(Files.newInputStream(file));
    }

    private static TraceHeader header(Path file, InputStream in) throws IOException {
        if (!Arrays.equals(in.readNBytes(MAGIC.length), MAGIC)) {
            throw new BadInputException(file + " is not a flink-ps trace.");
        }
        byte[] content = nextFrame(in);
        if (content == null) {
            throw new BadInputException(file + " is truncated or damaged in its header.");
        }
        return TraceHeader.decode(file.toString(), content);
    }

    private static byte @Nullable [] nextFrame(InputStream in) throws IOException {
        ByteBuffer head = ByteBuffer.wrap(in.readNBytes(FRAME_OVERHEAD));
        int length = head.remaining() == FRAME_OVERHEAD ? head.getInt() : 0;
        if (length <= 0 || length > MAX_FRAME_BYTES) {
            return null;
        }
        byte[] content = in.readNBytes(length);
        return content.length == length && checksum(content) == head.getInt() ? content : null;
    }
}
