package dev.flinkps.worker;

/** A worker's own checkpointed value. Change it only in {@link Worker#compute} and {@link Worker#onEpochEnd}. */
public interface WorkerState<T> {
    T get();

    void set(T value);
}
