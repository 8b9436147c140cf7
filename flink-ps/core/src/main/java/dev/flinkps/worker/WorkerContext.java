package dev.flinkps.worker;

import dev.flinkps.data.Codec;
import java.util.function.BinaryOperator;

/** What a worker is told when it opens. */
public interface WorkerContext {
    /** This worker's number, from 0. */
    int index();

    int workers();

    /**
     * Declares a value that is local to this worker and checkpointed with it.
     *
     * @param initial the value on a first start, and for a worker that rescaling added
     * @param merge combines the values of two workers when rescaling removes one
     */
    <T> WorkerState<T> state(String name, Codec<T> codec, T initial, BinaryOperator<T> merge);
}
