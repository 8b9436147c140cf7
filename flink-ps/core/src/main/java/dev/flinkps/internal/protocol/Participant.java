package dev.flinkps.internal.protocol;

import java.util.List;
import java.util.function.Consumer;

/** A worker as its task sees it: events in, messages out. The methods with defaults matter only for a stream. */
public interface Participant<I> extends AutoCloseable {
    /** In place of an event time, for an example or an output that has none. */
    long NO_TIME = Long.MIN_VALUE;

    /** What runs a worker: a Flink operator or the simulator. */
    interface Host<O> {
        /** Sends to the server that owns {@code shard}, in order with checkpoint barriers. */
        void send(int shard, ToServer message);

        void emit(O output);

        /** With an event time, which may be {@link #NO_TIME}. */
        default void emit(O output, long time) {
            emit(output);
        }

        /** A copy of an output that has to wait for its time, while the worker may change the original. */
        default O copyOf(O output) {
            return output;
        }

        /** Makes every task give the checkpoint up, which ends its alignment. */
        void abortCheckpoint(long checkpoint);
    }

    /** Takes over the snapshots of any number of earlier workers. Call it before {@link #start}. */
    void restore(List<byte[]> stored);

    void start();

    void receive(ToWorker message);

    /** Tells the worker that some time has passed. */
    void tick();

    /** The next round that this worker will push. */
    long clock();

    /** True once the last push of every worker is applied. */
    boolean isFinished();

    byte[] snapshot();

    @Override
    void close();

    /** Whether to offer the next example of a stream now. Not offering it is what slows the source. */
    default boolean wantsInput() {
        return false;
    }

    /** The time may be {@link #NO_TIME}. */
    default void offer(I example, long time) {}

    /** Shows the recorder each batch, just before it is computed. */
    default void recordTo(Consumer<List<I>> recorder) {}

    /** From now on, an output that belongs to no example would be late if it had an earlier time than this. */
    default void reachTime(long time) {}

    default void endInput() {}

    /** The examples that are held in memory. */
    default int pendingExamples() {
        return 0;
    }

    /** Call it just before the barrier goes out. */
    default void beforeBarrier(long checkpoint) {}

    /** Call it just after the barrier went out. */
    default void afterBarrier() {}
}
