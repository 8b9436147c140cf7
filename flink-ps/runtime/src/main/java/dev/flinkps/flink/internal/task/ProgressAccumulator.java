package dev.flinkps.flink.internal.task;

import dev.flinkps.metric.Progress;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;

/** Carries server 0's latest progress to the client, with Flink's heartbeats. */
public final class ProgressAccumulator implements SimpleAccumulator<Progress> {
    private static final long serialVersionUID = 1L;

    private volatile Progress latest = Progress.NONE;

    public ProgressAccumulator() {}

    /** The name of the accumulator with a loop's latest progress. */
    public static String latestOf(String loop) {
        return loop + " progress";
    }

    /** The name of the accumulator with the progress that a loop restored. */
    public static String restoredOf(String loop) {
        return loop + " restored";
    }

    @Override
    public void add(Progress progress) {
        latest = progress;
    }

    @Override
    public Progress getLocalValue() {
        return latest;
    }

    @Override
    public void resetLocal() {
        latest = Progress.NONE;
    }

    @Override
    public void merge(Accumulator<Progress, Progress> other) {
        if (other.getLocalValue().examples() >= latest.examples()) {
            latest = other.getLocalValue();
        }
    }

    @Override
    public ProgressAccumulator clone() {
        ProgressAccumulator copy = new ProgressAccumulator();
        copy.latest = latest;
        return copy;
    }
}
