package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/**
 * Adds a CRC-32C to a connector's state, in which a flipped bit would skip records, or have them learned twice.
 *
 * @param ifDamaged what stands for damaged state where an exception would not do: see {@link DamagedEnumerator}
 */
record Checksummed<T>(
        SimpleVersionedSerializer<T> plain, @Nullable T ifDamaged) implements SimpleVersionedSerializer<T> {
    /** Added to the connector's version. State with a lower one has no checksum. */
    private static final int VERSIONS_FROM = 1000;

    @Override
    public int getVersion() {
        return VERSIONS_FROM + plain.getVersion();
    }

    @Override
    public byte[] serialize(T state) throws IOException {
        byte[] content = plain.serialize(state);
        return ByteBuffer.allocate(Integer.BYTES + content.length)
                .putInt(checksumOf(content))
                .put(content)
                .array();
    }

    @Override
    public T deserialize(int version, byte[] stored) {
        try {
            return verified(version, stored);
        } catch (IOException | RuntimeException e) {
            if (ifDamaged == null) {
                throw damage(e);
            }
            return ifDamaged;
        }
    }

    static SuppressRestartsException damage(@Nullable Exception cause) {
        String message = "The input's position in the checkpoint is damaged. Restore from another checkpoint.";
        return new SuppressRestartsException(
                cause == null ? new BadInputException(message) : new BadInputException(message, cause));
    }

    private T verified(int version, byte[] stored) throws IOException {
        if (version < VERSIONS_FROM) {
            return plain.deserialize(version, stored);
        }
        byte[] content = Arrays.copyOfRange(stored, Math.min(Integer.BYTES, stored.length), stored.length);
        if (stored.length < Integer.BYTES || ByteBuffer.wrap(stored).getInt() != checksumOf(content)) {
            throw new IOException("The checksum is wrong.");
        }
        return plain.deserialize(version - VERSIONS_FROM, content);
    }

    private static int checksumOf(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }
}
