package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import java.nio.ByteBuffer;

/**
 * A place in a stripe: every {@code stripes}-th example of a file.
 *
 * @param toSkip the examples of other stripes before the next of this one
 * @param offset in the text, after decompression and conversion to UTF-8
 * @param lines the lines before the offset
 */
record StripePosition(int file, int stripes, int toSkip, long offset, long lines) {
    private static final byte VERSION = 1;

    byte[] encode() {
        return ByteBuffer.allocate(29)
                .put(VERSION)
                .putInt(file)
                .putInt(stripes)
                .putInt(toSkip)
                .putLong(offset)
                .putLong(lines)
                .array();
    }

    static StripePosition decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (in.get() != VERSION) {
            throw new BadInputException("The checkpoint's file positions are from a later release. Upgrade flink-ps.");
        }
        return new StripePosition(in.getInt(), in.getInt(), in.getInt(), in.getLong(), in.getLong());
    }
}
