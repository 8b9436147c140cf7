package dev.flinkps.flink.internal.task;

import dev.flinkps.metric.Progress;
import dev.flinkps.publish.VersionTally;
import java.io.Serializable;
import java.util.function.ToLongFunction;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;

/** Carries a task's latest value to the client, with Flink's heartbeats. */
public final class LatestAccumulator<T extends Serializable> implements SimpleAccumulator<T> {
    private static final long serialVersionUID = 1L;

    /** A count that grows over a run, and so tells which of two values is the later one. */
    private interface Count<T> extends ToLongFunction<T>, Serializable {}

    private final T none;
    private final Count<T> count;
    private volatile T latest;

    private LatestAccumulator(T none, Count<T> count) {
        this.none = none;
        this.count = count;
        latest = none;
    }

    public static LatestAccumulator<Progress> ofProgress() {
        return new LatestAccumulator<>(Progress.NONE, Progress::examples);
    }

    public static LatestAccumulator<VersionTally> ofVersions() {
        return new LatestAccumulator<>(VersionTally.NONE, tally -> tally.passed() + tally.heldBack());
    }

    /** The name of the accumulator with server 0's latest progress. */
    public static String progressOf(String loop) {
        return loop + " progress";
    }

    /** The name of the accumulator with the progress that a loop restored. */
    public static String restoredOf(String loop) {
        return loop + " restored";
    }

    /** The name of the accumulator with the tally of the task that commits to this kind of destination. */
    public static String versionsOf(String loop, String kind) {
        return loop + " versions " + kind;
    }

    @Override
    public void add(T value) {
        latest = value;
    }

    @Override
    public T getLocalValue() {
        return latest;
    }

    @Override
    public void resetLocal() {
        latest = none;
    }

    @Override
    public void merge(Accumulator<T, T> other) {
        T theirs = other.getLocalValue();
        if (count.applyAsLong(theirs) >= count.applyAsLong(latest)) {
            latest = theirs;
        }
    }

    @Override
    public LatestAccumulator<T> clone() {
        LatestAccumulator<T> copy = new LatestAccumulator<>(none, count);
        copy.latest = latest;
        return copy;
    }
}
