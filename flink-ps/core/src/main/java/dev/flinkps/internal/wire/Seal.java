package dev.flinkps.internal.wire;

import dev.flinkps.data.BadInputException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Version 2 of the formats in checkpointed state, which Flink stores without any checksum: the byte 2, a CRC-32C, and then the bytes
 * of version 1.
 */
public final class Seal {
    private static final byte VERSION = 2;
    private static final int HEAD_BYTES = 1 + Integer.BYTES;

    private Seal() {}

    public static byte[] around(byte[] content) {
        return ByteBuffer.allocate(HEAD_BYTES + content.length)
                .put(VERSION)
                .putInt(checksumOf(content, 0, content.length))
                .put(content)
                .array();
    }

    /** The bytes of version 1, which are also accepted as they are. */
    public static byte[] open(String format, byte[] stored) {
        if (stored.length > 0 && stored[0] == 1) {
            return stored;
        }
        if (stored.length > 0 && stored[0] > VERSION) {
            throw new BadInputException(format + " in the checkpoint has format version " + stored[0]
                    + ". It is damaged, or is from a later release of flink-ps.");
        }
        if (stored.length < HEAD_BYTES
                || stored[0] != VERSION
                || ByteBuffer.wrap(stored).getInt(1) != checksumOf(stored, HEAD_BYTES, stored.length - HEAD_BYTES)) {
            throw damaged(format);
        }
        return Arrays.copyOfRange(stored, HEAD_BYTES, stored.length);
    }

    public static BadInputException damaged(String format) {
        return new BadInputException(format + " in the checkpoint is damaged. Restore from another checkpoint.");
    }

    public static int checksumOf(byte[] bytes, int offset, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, offset, length);
        return (int) crc.getValue();
    }
}
