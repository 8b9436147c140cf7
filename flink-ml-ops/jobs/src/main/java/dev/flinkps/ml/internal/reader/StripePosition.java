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
 * @param byRanges whether a large Parquet file is divided into ranges of rows, and then {@code toSkip} is the number of the stripe. Before
 *     version 3 it was divided by its row groups, or not at all if they were few
 */
public record StripePosition(
        int file, int stripes, int toSkip, long offset, long lines, long records, boolean byRanges) {
    private static final byte VERSION = 3;

    public byte[] encode() {
        return ByteBuffer.allocate(38)
                .put(VERSION)
                .putInt(file)
                .putInt(stripes)
                .putInt(toSkip)
                .putLong(offset)
                .putLong(lines)
                .putLong(records)
                .put((byte) (byRanges ? 1 : 0))
                .array();
    }

    public static StripePosition decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        byte version = in.get();
        if (version > VERSION) {
            throw new BadInputException("The checkpoint's file positions are from a later release. Upgrade flink-ps.");
        }
        return new StripePosition(
                in.getInt(),
                in.getInt(),
                in.getInt(),
                in.getLong(),
                in.getLong(),
                version < 2 ? 0 : in.getLong(),
                version >= 3 && in.get() != 0);
    }
}
