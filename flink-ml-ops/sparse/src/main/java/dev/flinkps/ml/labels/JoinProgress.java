package dev.flinkps.ml.labels;

import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.MetricGroup;

/** One subtask's counts and clocks. Flink does not restore watermarks, so they are kept here. */
@SuppressWarnings("EnumOrdinal") // The enum says that checkpoints store its ordinals.
final class JoinProgress {
    static final String SILENCE = "silence";

    /** So many clicks do not fail to come by chance. */
    private static final int MISSED_CLICKS = 30;

    /** Until more is known, one impression in so many is taken to be clicked. */
    private static final int ASSUMED_IMPRESSIONS_FOR_A_CLICK = 100;

    /** Of each subtask's array: the four times, the two numbers of the click rate, the run, and then the counts. */
    private static final int COUNTS_FROM = 7;

    private final LongCounter[] counts =
            Stream.generate(LongCounter::new).limit(JoinCount.values().length).toArray(LongCounter[]::new);
    private final LongMaximum silentSeconds = new LongMaximum(0);

    /** The watermarks of the two inputs. */
    long impressions = Long.MIN_VALUE;

    long labels = Long.MIN_VALUE;

    /** Timers up to here are due. */
    long clock = Long.MIN_VALUE;

    /** The time of the latest label, of any id, before the timer that is firing. */
    long lastLabel = Long.MIN_VALUE;

    private long clicked;
    private long decided;

    /** The negatives since the last positive. */
    private long run;

    static String accumulator(String join, String figure) {
        return join + " " + figure;
    }

    void show(String join, RuntimeContext context) {
        MetricGroup metrics = context.getMetricGroup().addGroup("ps").addGroup("join");
        for (JoinCount count : JoinCount.values()) {
            context.addAccumulator(accumulator(join, count.id()), counts[count.ordinal()]);
            metrics.gauge(count.id(), counts[count.ordinal()]::getLocalValue);
        }
        context.addAccumulator(accumulator(join, SILENCE), silentSeconds);
        metrics.gauge("silent_seconds", silentSeconds::getLocalValue);
    }

    void count(JoinCount what) {
        counts[what.ordinal()].add(1L);
        if (what == JoinCount.POSITIVES) {
            clicked++;
            decided += run + 1;
            run = 0;
        } else if (what == JoinCount.NEGATIVES) {
            run++;
        }
    }

    /** Whether there have been more negatives in a row than the click rate before them can explain. */
    boolean missesClicks() {
        return (double) run * (double) (clicked + 1)
                > (double) MISSED_CLICKS * (double) (decided + ASSUMED_IMPRESSIONS_FOR_A_CLICK);
    }

    void showSilence(long millis) {
        silentSeconds.resetLocal();
        silentSeconds.add(millis / 1000);
    }

    long[] stored() {
        return LongStream.concat(
                        LongStream.of(impressions, labels, clock, lastLabel, clicked, decided, run),
                        Stream.of(counts).mapToLong(LongCounter::getLocalValuePrimitive))
                .toArray();
    }

    /** Takes what each of the earlier subtasks has stored, since its ids may come from any of them. Only one may go on with the counts. */
    void restore(long[] stored, boolean takesCounts) {
        impressions = Math.max(impressions, stored[0]);
        labels = Math.max(labels, stored[1]);
        clock = Math.max(clock, stored[2]);
        lastLabel = Math.max(lastLabel, stored[3]);
        if (stored[5] >= decided) {
            clicked = stored[4];
            decided = stored[5];
        }
        run = Math.max(run, stored[6]);
        for (int at = COUNTS_FROM; takesCounts && at < stored.length; at++) {
            counts[at - COUNTS_FROM].add(stored[at]);
        }
    }
}
