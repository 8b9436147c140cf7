package dev.flinkps.internal.lookup;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.wire.Seal;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/**
 * One file or record of a lookup table. A <em>generation</em> is a run of segments that begins with all rows, and goes on with their changes.
 *
 * @param number within its generation, from 0
 * @param whole whether the generation has had every row by the end of this segment
 * @param time how far the table has come, in milliseconds since 1970
 * @param rows for each a key of eight bytes, a length of four, and the content, big-endian
 */
public record Segment(
        long generation, int number, boolean whole, long time, Map<String, String> properties, byte[] rows) {
    private static final int VERSION = 1;
    private static final int HEAD_BYTES = 2 * Integer.BYTES;

    /** The same without the rows of these keys. */
    Segment without(LongSet keys) {
        ByteBuffer kept = ByteBuffer.allocate(keys.isEmpty() ? 0 : rows.length);
        for (ByteBuffer in = ByteBuffer.wrap(rows); !keys.isEmpty() && in.hasRemaining(); ) {
            int start = in.position();
            long key = in.getLong();
            in.position(in.getInt() + in.position());
            if (!keys.contains(key)) {
                kept.put(rows, start, in.position() - start);
            }
        }
        return keys.isEmpty()
                ? this
                : new Segment(
                        generation, number, whole, time, properties, Arrays.copyOf(kept.array(), kept.position()));
    }

    public byte[] encode() {
        WireWriter out =
                new WireWriter().number(generation).number(number).flag(whole).number(time);
        out.number(properties.size());
        new TreeMap<>(properties).forEach((name, value) -> out.text(name).text(value));
        byte[] content = out.bytes(rows).toBytes();
        return ByteBuffer.allocate(HEAD_BYTES + content.length)
                .putInt(VERSION)
                .putInt(Seal.checksumOf(content, 0, content.length))
                .put(content)
                .array();
    }

    /**
     * Reads what {@link #encode} has written.
     *
     * @throws BadInputException if it is damaged, or of a later release */
    public static Segment decode(byte[] sealed) {
        ByteBuffer head = ByteBuffer.wrap(sealed);
        if (sealed.length < HEAD_BYTES
                || head.getInt(Integer.BYTES) != Seal.checksumOf(sealed, HEAD_BYTES, sealed.length - HEAD_BYTES)) {
            throw new BadInputException("A segment of a lookup table is damaged: its checksum is wrong.");
        }
        if (head.getInt(0) != VERSION) {
            throw new BadInputException("A lookup table has format version " + head.getInt(0)
                    + ", but this release reads version " + VERSION + ". Upgrade flink-ps.");
        }
        WireReader in = new WireReader(Arrays.copyOfRange(sealed, HEAD_BYTES, sealed.length));
        return new Segment(in.number(), in.integer(), in.flag(), in.number(), in.map(in::text, in::text), in.bytes());
    }
}
