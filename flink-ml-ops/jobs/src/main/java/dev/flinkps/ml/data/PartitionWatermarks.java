package dev.flinkps.ml.data;

import java.time.Duration;
import java.util.Arrays;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;

/**
 * Decides when a quiet partition stops holding the others back. If it has had a steady share of the records, then those for any time
 * that the others reach are overdue, and going on without them would close windows that lack their clicks.
 */
final class PartitionWatermarks implements WatermarkGenerator<Arrival> {
    private static final long OVERDUE_MILLIS = Duration.ofHours(1).toMillis();

    private static final int FEWEST_RECORDS = 15;

    /** A flow is steady if none of the latest steps in time was so many times their mean, and their mean is no longer than this. */
    private static final int STEPS_IN_A_HOLE = 40;

    private static final long LONGEST_STEADY_STEP_MILLIS = 60_000;

    private final SteadyWatermarks times;
    private final long idleMillis;
    private final boolean followsThePresent;
    private final LongSupplier clock;

    /** The latest times, in a ring. */
    private final long[] recent = new long[1024];

    private long records;
    private boolean hasNews;
    private long quietSince;

    /** The clock stands still while the reader is held up, since a partition that is not read is not quiet. */
    PartitionWatermarks(SteadyWatermarks times, long idleMillis, LongSupplier clock, boolean followsThePresent) {
        this.followsThePresent = followsThePresent;
        this.times = times;
        this.idleMillis = idleMillis;
        this.clock = clock;
        quietSince = clock.getAsLong();
    }

    @Override
    public void onEvent(Arrival arrival, long unused, WatermarkOutput output) {
        hasNews = true;
        times.add(arrival);
        if (arrival.isEvent() && !arrival.isHistory()) {
            recent[(int) (records++ % recent.length)] = arrival.time();
        }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {
        if (hasNews) {
            hasNews = false;
            quietSince = clock.getAsLong();
        }
        long quiet = clock.getAsLong() - quietSince;
        if (followsThePresent && quiet >= SteadyWatermarks.PAUSE_MILLIS && times.whileQuiet() > Long.MIN_VALUE) {
            output.emitWatermark(new Watermark(times.whileQuiet()));
        } else if (quiet > idleMillis && (quiet > OVERDUE_MILLIS || records < FEWEST_RECORDS || !isSteady())) {
            output.markIdle();
        } else {
            times.onPeriodicEmit(output);
        }
    }

    /** A producer that fills one partition at a time leaves holes in each. The outer tenths are left out, for their wrong dates. */
    private boolean isSteady() {
        long[] sorted = Arrays.copyOf(recent, (int) Math.min(records, recent.length));
        Arrays.sort(sorted);
        int from = sorted.length / 10;
        int to = sorted.length - 1 - from;
        double mean = (double) (sorted[to] - sorted[from]) / (to - from);
        // Times may be rounded to seconds.
        double hole = Math.max(1000, STEPS_IN_A_HOLE * mean);
        return mean <= LONGEST_STEADY_STEP_MILLIS
                && IntStream.range(from, to).allMatch(i -> (double) (sorted[i + 1] - sorted[i]) <= hole);
    }
}
