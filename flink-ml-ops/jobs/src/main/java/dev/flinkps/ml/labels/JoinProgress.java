package dev.flinkps.ml.labels;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.stream.LongStream;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.functions.RuntimeContext;

/** One subtask's counts and clocks. Flink does not restore watermarks, so they are kept here. */
final class JoinProgress {
    static final String SILENCE = "silence";

    /** Of each subtask's array: the three times, four numbers that are no longer used, and then the counts. */
    private static final int COUNTS_FROM = 7;

    final JoinCounts counts = new JoinCounts();
    private final LongMaximum silentSeconds = new LongMaximum(0);

    /** The watermarks of the two inputs. */
    long impressions = Long.MIN_VALUE;

    long labels = Long.MIN_VALUE;

    /** Timers up to here are due. */
    long clock = Long.MIN_VALUE;

    void show(String join, RuntimeContext context) {
        counts.show(join, context, EnumSet.complementOf(EnumSet.copyOf(JoinCounts.OUTCOMES)));
        context.addAccumulator(JoinCounts.accumulator(join, SILENCE), silentSeconds);
        JoinCounts.metrics(context).gauge("silent_seconds", silentSeconds::getLocalValue);
    }

    void showSilence(long millis) {
        silentSeconds.resetLocal();
        silentSeconds.add(millis / 1000);
    }

    long[] stored() {
        return LongStream.concat(LongStream.of(impressions, labels, clock, 0, 0, 0, 0), Arrays.stream(counts.stored()))
                .toArray();
    }

    /** Takes what each of the earlier subtasks has stored, since its ids may come from any of them. Only one may go on with the counts. */
    void restore(long[] stored, boolean takesCounts, long now) {
        impressions = later(impressions, stored[0], now);
        labels = later(labels, stored[1], now);
        clock = later(clock, stored[2], now);
        if (takesCounts) {
            counts.add(Arrays.copyOfRange(stored, COUNTS_FROM, stored.length));
        }
    }

    /** A time in the future is left for the feeds to confirm. If wrong dates had caused it, each impression would be late. */
    private static long later(long time, long stored, long now) {
        return stored > now && stored < Long.MAX_VALUE ? time : Math.max(time, stored);
    }
}
