package dev.flinkps.flink.internal.publish;

import dev.flinkps.publish.VersionTally;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;

/** Carries a committing task's tally to the client, with Flink's heartbeats. */
public final class TallyAccumulator implements SimpleAccumulator<VersionTally> {
    private static final long serialVersionUID = 1L;

    /** The directory comes first, since only its tally has what a rollback has held back. */
    private static final List<String> KINDS = List.of("directory", "kafka", "local");

    private volatile VersionTally latest = VersionTally.NONE;

    public TallyAccumulator() {}

    static String nameOf(String loop, String kind) {
        return loop + " versions " + kind;
    }

    public static VersionTally read(Map<String, Object> accumulators, String loop) {
        return KINDS.stream()
                .flatMap(kind -> Stream.ofNullable((VersionTally) accumulators.get(nameOf(loop, kind))))
                .findFirst()
                .orElse(VersionTally.NONE);
    }

    @Override
    public void add(VersionTally tally) {
        latest = tally;
    }

    @Override
    public VersionTally getLocalValue() {
        return latest;
    }

    @Override
    public void resetLocal() {
        latest = VersionTally.NONE;
    }

    @Override
    public void merge(Accumulator<VersionTally, VersionTally> other) {
        VersionTally theirs = other.getLocalValue();
        if (theirs.passed() + theirs.heldBack() >= latest.passed() + latest.heldBack()) {
            latest = theirs;
        }
    }

    @Override
    public TallyAccumulator clone() {
        TallyAccumulator copy = new TallyAccumulator();
        copy.latest = latest;
        return copy;
    }
}
