package dev.flinkps.worker;

import dev.flinkps.metric.Epoch;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/**
 * The user's model: names the rows that a batch needs, and turns their values into pushes.
 *
 * <p>Each worker subtask has its own copy, called from one thread. Fields are not checkpointed; use
 * {@link WorkerContext#state}.
 *
 * @param <I> an example
 * @param <O> an output, or {@code Void}
 */
public interface Worker<I, O> extends Serializable {
    /** Called before anything else, and again on a new copy after each restore. */
    default void open(WorkerContext context) {}

    /**
     * Names the rows to pull. It runs ahead of {@link #compute} for earlier batches, and again after a restore, so it
     * must depend on the batch and {@link Request#random} alone, and change nothing.
     */
    void request(List<I> batch, Request request);

    /** Learns from a batch. Its pushes, outputs, metrics and changes to state take effect together, exactly once. */
    void compute(List<I> batch, Step<O> step);

    /** Called on every worker when an epoch has ended on all of them, before any batch of the next is computed. */
    default void onEpochEnd(Epoch epoch, Consumer<O> outputs) {}

    /**
     * Numbers the way in which this code rounds, and is stored in a trace. Raise it when a change, such as another order of sums, moves the
     * last bits of pushes. Earlier traces then still replay, without a comparison of bits.
     */
    default int arithmetic() {
        return 0;
    }

    /** Frees what {@link #open} took. It is the last call on this copy, whether the job ends, fails or is cancelled. */
    default void close() throws Exception {}
}
