package dev.flinkps.internal.publish;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Moves bytes from the heap to temporary files that are mapped into memory. They have no names, so a crash leaves nothing behind. */
final class Spill {
    private static final long FEWEST_BYTES_TO_COLLECT = 1L << 30;
    private static final Cleaner CLEANER = Cleaner.create();

    /** On the disk now, and the least that was since the last collection was asked for. */
    private static final AtomicLong MAPPED = new AtomicLong();

    private static final AtomicLong IN_USE = new AtomicLong();

    private Spill() {}

    /** One buffer with all the pieces. They are written and not copied into the mapping, so that a full disk is an exception. */
    static ByteBuffer of(List<byte[]> pieces) {
        collectIfDue();
        try (FileChannel file = FileChannel.open(
                Files.createTempFile("flink-ps-version-", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            for (byte[] piece : pieces) {
                for (ByteBuffer rest = ByteBuffer.wrap(piece); rest.hasRemaining(); ) {
                    file.write(rest);
                }
            }
            long size = file.size();
            ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, size);
            MAPPED.addAndGet(size);
            CLEANER.register(mapped, () -> IN_USE.accumulateAndGet(MAPPED.addAndGet(-size), Math::min));
            return mapped;
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "A version's rows cannot be kept in " + System.getProperty("java.io.tmpdir") + ": "
                            + e.getMessage(),
                    e);
        }
    }

    /** Only a collection tells that no reader has a version any more, and a quiet heap may go without one until the disk is full. */
    private static void collectIfDue() {
        if (MAPPED.get() > 2 * IN_USE.get() + FEWEST_BYTES_TO_COLLECT) {
            IN_USE.set(MAPPED.get());
            System.gc();
        }
    }
}
