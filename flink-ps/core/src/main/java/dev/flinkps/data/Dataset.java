package dev.flinkps.data;

import dev.flinkps.metric.MetricRecorder;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Bounded input that can be read again for each epoch, and resumed from a checkpointed position.
 *
 * <p>Each worker reads its own share. A share must not depend on timing: that is what makes synchronous training
 * reproducible.
 */
public interface Dataset<T> extends Serializable {
    /** The metric under which readers may record how much of the whole dataset they have read, from 0 to 1. */
    String FRACTION_READ = "fraction_read";

    /** The positions at which {@code worker} starts to read an epoch. Over all workers they cover each example once. */
    List<byte[]> share(int worker, int workers, int epoch);

    /**
     * Continues at a position from {@link #share} or {@link Reader#position}.
     *
     * @param metrics counts exactly once with the position, whatever fails
     */
    Reader<T> open(byte[] position, MetricRecorder metrics) throws IOException;

    /** Stores the examples that a checkpoint finds read but not yet learned. */
    Codec<T> codec();

    /** Identifies the content in a few words. A restore onto another fingerprint is refused. */
    String fingerprint();

    /** Frees what the readers of this copy have kept from epoch to epoch. It may be read again afterwards. */
    default void release() throws IOException {}

    /**
     * This data with each share in another order for each epoch, which the seed decides. A worker first copies its share to a
     * temporary file, also after a restore, and checkpoints wait for that. It then needs about 16 MiB of heap.
     */
    default Dataset<T> shuffled(long seed) {
        return new ShuffledDataset<>(this, seed);
    }

    /** In each epoch a worker reads its share of this, and then of the other, whose readers' metrics are dropped. */
    default Dataset<T> followedBy(Dataset<T> other) {
        return new ChainedDataset<>(this, other);
    }

    /** A dataset held in memory, for tests and small jobs. Part {@code i} is read by worker {@code i % workers}. */
    static <T> Dataset<T> of(Codec<T> codec, List<? extends List<T>> parts) {
        return new MemoryDataset<>(codec, parts);
    }

    /** Reads one part of a share. */
    interface Reader<T> extends Closeable {
        /** The next example, or null at the end. */
        @Nullable
        T next() throws IOException;

        /** The position of the example that {@link #next} would return. */
        byte[] position();
    }
}
