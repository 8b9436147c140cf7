package dev.flinkps.ml.internal.reader;

import dev.flinkps.data.BadInputException;
import java.nio.ByteBuffer;

/**
 * A place in a stripe: every {@code stripes}-th record of a file, or of a file that is divided, every {@code stripes}-th part.
 *
 * @param toSkip the records of other stripes before the next of this one, or in a file that is divided, the part
 * @param offset in the text, after decompression and conversion to UTF-8. In Parquet, the row
 * @param lines the lines before the offset
 * @param records those before the offset, in a file that is not divided. Version 1 lacks it, and nothing of its time needs it
 */
public record StripePosition(int file, int stripes, int toSkip, long offset, long lines, long records) {
    private static final byte VERSION = 2;

    public byte[] encode() {
        return ByteBuffer.allocate(37)
                .put(VERSION)
                .putInt(file)
                .putInt(stripes)
                .putInt(toSkip)
                .putLong(offset)
                .putLong(lines)
                .putLong(records)
                .array();
    }

    public static StripePosition decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        byte version = in.get();
        if (version > VERSION) {
            throw new BadInputException("The checkpoint's file positions are from a later release. Upgrade flink-ps.");
        }
        return new StripePosition(
                in.getInt(), in.getInt(), in.getInt(), in.getLong(), in.getLong(), version < 2 ? 0 : in.getLong());
    }
}
