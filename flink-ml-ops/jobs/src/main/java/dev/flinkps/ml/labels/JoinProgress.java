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

    /** Windows that end by this time are closed. */
    long clock = Long.MIN_VALUE;

    /** For each restore that has set the clock back, the furthest that it had come then, or before a later such restore. */
    private long[] setbacks = {};

    int setbacks() {
        return setbacks.length;
    }

    /** How far the clock has come since there were so many setbacks. A window that was closed stays so when it goes back. */
    long furthestClockSince(int setback) {
        return setback < setbacks.length ? Math.max(clock, setbacks[setback]) : clock;
    }

    long[] storedSetbacks() {
        return setbacks;
    }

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

    /** Takes what all earlier subtasks have stored, since its ids may come from any of them. Only one may go on with the counts. */
    void restore(Iterable<long[]> subtasks, Iterable<long[]> storedSetbacks, boolean takesCounts, long now) {
        long furthest = Long.MIN_VALUE;
        for (long[] stored : subtasks) {
            impressions = later(impressions, stored[0], now);
            labels = later(labels, stored[1], now);
            clock = later(clock, stored[2], now);
            furthest = Math.max(furthest, stored[2]);
            if (takesCounts) {
                counts.add(Arrays.copyOfRange(stored, COUNTS_FROM, stored.length));
            }
        }
        // All subtasks have stored the same.
        storedSetbacks.forEach(stored -> setbacks = stored);
        if (furthest > clock) {
            long left = furthest;
            setbacks = LongStream.concat(Arrays.stream(setbacks).map(time -> Math.max(time, left)), LongStream.of(left))
                    .toArray();
        }
    }

    /** A time in the future is left for the feeds to confirm. If wrong dates had caused it, each impression would be late. */
    private static long later(long time, long stored, long now) {
        return stored > now && stored < Long.MAX_VALUE ? time : Math.max(time, stored);
    }
}
