package dev.flinkps.ml.data;

import java.time.Duration;
import java.util.Arrays;
import java.util.function.LongSupplier;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;

/**
 * Follows the median of the latest times, where Flink's own generator follows the highest. One record from a device with a wrong
 * clock would otherwise close every window for good.
 */
final class SteadyWatermarks implements WatermarkGenerator<Arrival> {
    private static final int BLOCK = 15;
    private static final long QUIET_MILLIS = 2000;
    private static final long FURTHEST_AHEAD_MILLIS = Duration.ofDays(1).toMillis();

    private final long outOfOrder;
    private final LongSupplier now;
    private final long[] block = new long[BLOCK];
    private int filled;
    private long reached = Arrival.NO_TIME;
    private long last = Arrival.NO_TIME;
    private boolean hasNews;
    private long quietSince;

    SteadyWatermarks(long outOfOrderMillis, LongSupplier now) {
        outOfOrder = outOfOrderMillis;
        this.now = now;
    }

    @Override
    public void onEvent(Arrival arrival, long unused, WatermarkOutput output) {
        add(arrival);
    }

    void add(Arrival arrival) {
        if (arrival.isEvent()) {
            hasNews = true;
            last = arrival.time();
            block[filled++] = last;
            if (filled == BLOCK) {
                Arrays.sort(block);
                reached = Math.max(reached, Math.min(block[BLOCK / 2], now.getAsLong() + FURTHEST_AHEAD_MILLIS));
                filled = 0;
            }
        }
    }

    /** Where no more records come, the last one must do, though not beyond the present. */
    void trustLast() {
        reached = Math.max(reached, Math.min(last, now.getAsLong()));
    }

    long current() {
        return reached == Arrival.NO_TIME ? Long.MIN_VALUE : reached - outOfOrder - 1;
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
