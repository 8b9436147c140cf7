package dev.flinkps.ml.data;

import java.time.Duration;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;

/**
 * Follows the median of the latest times, where Flink's own generator follows the highest. A few records from a device with a wrong
 * clock would otherwise close every window for good. Records that leap far ahead count only once many in a row agree.
 */
final class SteadyWatermarks implements WatermarkGenerator<Arrival> {
    private static final int BLOCK = 15;
    private static final long QUIET_MILLIS = 2000;

    /** A whole feed may be ahead by its time zone, but by no more. */
    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

    /** A step is no leap if it is within this time, or within so many of the usual steps. */
    private static final long STEP_MILLIS = Duration.ofMinutes(10).toMillis();

    private static final int USUAL_STEPS = 20;
    private static final int RECORDS_FOR_A_LEAP = 50;
    private static final int RECORDS_FOR_A_LEAP_OF_DAYS = 250;

    /** A feed is live if its records are read within this time. */
    private static final long LIVE_MILLIS = 60_000;

    static final long PAUSE_MILLIS = 1000;

    private final long outOfOrder;
    private final LongSupplier now;
    private final long[] block = new long[BLOCK];
    private int filled;

    /** The times of the latest records, if they all leap ahead or are the first. */
    private final long[] ahead = new long[RECORDS_FOR_A_LEAP_OF_DAYS];

    private int leaping;
    private long reached = Arrival.NO_TIME;

    /** The time of the last record that was no leap, when it was read, and the highest such time. */
    private long last = Arrival.NO_TIME;

    private long lastReadAt;
    private long highest = Arrival.NO_TIME;

    /** Where a restored feed had been. */
    private long expected = Arrival.NO_TIME;

    private long usualStep;
    /** The longest that a record has taken to be read, in the latest second of reading and in the one before it. */
    private long lag = Long.MAX_VALUE;

    private long earlierLag;
    private long lagSince;

    private boolean hasNews;
    private long quietSince;

    SteadyWatermarks(long outOfOrderMillis, LongSupplier now) {
        outOfOrder = outOfOrderMillis;
        this.now = now;
        lastReadAt = now.getAsLong();
    }

    void expectNear(long time) {
        expected = Math.max(expected, time);
    }

    /** What to {@linkplain #expectNear expect} after a restore. */
    OptionalLong lastTime() {
        return anchor() == Arrival.NO_TIME ? OptionalLong.empty() : OptionalLong.of(anchor());
    }

    private long anchor() {
        return Math.max(expected, Math.max(reached, last));
    }

    @Override
    public void onEvent(Arrival arrival, long unused, WatermarkOutput output) {
        add(arrival);
    }

    void add(Arrival arrival) {
        if (!arrival.isEvent() || arrival.isHistory()) {
            return;
        }
        hasNews = true;
        long present = now.getAsLong();
        long time = arrival.time();
        if (time > present + DAY_MILLIS) {
            return;
        }
        if (follows(time, present)) {
            leaping = 0;
            take(time, present);
            return;
        }
        ahead[leaping++] = time;
        boolean days = anchor() != Arrival.NO_TIME && time - anchor() > DAY_MILLIS;
        if (leaping >= (days ? RECORDS_FOR_A_LEAP_OF_DAYS : RECORDS_FOR_A_LEAP)) {
            leap(present);
        }
    }

    /** A live feed that pauses goes on later by as long as the pause took. */
    private boolean follows(long time, long present) {
        long step = Math.max(STEP_MILLIS, Math.max(2 * outOfOrder, USUAL_STEPS * usualStep));
        return anchor() != Arrival.NO_TIME && time - anchor() <= step + Math.max(0, present - lastReadAt);
    }

    private void take(long time, long present) {
        if (lag == Long.MAX_VALUE || present - lagSince > PAUSE_MILLIS) {
            earlierLag = lag == Long.MAX_VALUE || present - lastReadAt > PAUSE_MILLIS ? 0 : lag;
            lag = 0;
            lagSince = present;
        }
        lag = Math.max(lag, present - time);
        last = time;
        lastReadAt = present;
        highest = Math.max(highest, time);
        block[filled++] = time;
        if (filled == BLOCK) {
            Arrays.sort(block);
            reached = Math.max(reached, block[BLOCK / 2]);
            usualStep = usualStep(block);
            filled = 0;
        }
    }

    /** The median step, which a few wrong dates do not change. */
    private static long usualStep(long[] sorted) {
        long[] steps = new long[sorted.length - 1];
        Arrays.setAll(steps, i -> sorted[i + 1] - sorted[i]);
        Arrays.sort(steps);
        return steps.length < 3 ? 0 : steps[(steps.length - 1) / 2];
    }

    private void leap(long present) {
        long[] times = Arrays.copyOf(ahead, leaping);
        long[] sorted = times.clone();
        Arrays.sort(sorted);
        expectNear(sorted[(sorted.length - 1) / 2]);
        usualStep = usualStep(sorted);
        leaping = 0;
        for (long time : times) {
            if (follows(time, present)) {
                leaping = 0;
                take(time, present);
            } else {
                ahead[leaping++] = time;
            }
        }
    }

    /** A feed that has had only a few records has nothing but them to go by. */
    private void start() {
        long present = now.getAsLong();
        if (anchor() == Arrival.NO_TIME
                && 2
                                * Arrays.stream(ahead, 0, leaping)
                                        .filter(time -> time <= present)
                                        .count()
                        >= Math.max(1, leaping)) {
            leap(present);
        }
    }

    /** Where no more records come, the last one must do, though not beyond the present. */
    void trustLast() {
        start();
        reached = Math.max(reached, Math.min(last, now.getAsLong()));
    }

    long current() {
        return behind(reached);
    }

    /** The highest watermark that the records which were no leap could justify. */
    long furthest() {
        start();
        return behind(highest);
    }

    /**
     * Where a live feed that has paused has come by the clock on the wall. Its next records are taken to be as late as its last were, so a
     * producer that sends in bursts is waited for. It is the lowest long for any other feed.
     */
    long whileQuiet() {
        long present = now.getAsLong();
        long longest = Math.max(lag, earlierLag);
        return longest < LIVE_MILLIS && present - lastReadAt >= PAUSE_MILLIS
                ? behind(present - longest)
                : Long.MIN_VALUE;
    }

    private long behind(long time) {
        return time == Arrival.NO_TIME ? Long.MIN_VALUE : time - outOfOrder - 1;
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {
        if (hasNews) {
            hasNews = false;
            quietSince = now.getAsLong();
        } else if (now.getAsLong() - quietSince >= QUIET_MILLIS) {
            trustLast();
        }
        output.emitWatermark(new Watermark(current()));
    }
}
