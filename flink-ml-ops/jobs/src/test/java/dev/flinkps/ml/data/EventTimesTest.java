package dev.flinkps.ml.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.ml.internal.table.Instants;
import dev.flinkps.ml.internal.text.BadLine;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventTimesTest {
    private static final long HOUR = 3_600_000;
    private static final long NOON = Instant.parse("2026-03-01T12:00:00Z").toEpochMilli();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-03-01T12:00:00Z",
                "2026-03-01t12:00z",
                "2026-03-01 12:00:00",
                "2026-03-01T12:00:00.000000",
                "2026-03-01 12:00:00 UTC",
                "2026-03-01T13:00:00+01:00",
                "2026-03-01 13:00:00+01",
                "2026-03-01 06:30:00 -0530",
                "2026-03-01 12:00:00,000",
                "2026-03-01T13:00:00+01:00[Europe/Zurich]",
                "2026-03-01 12:00:00 +0000 UTC",
                "20260301T120000Z",
                "1772366400",
                "1772366400.0",
                "1772366400000",
                "1.7723664E12",
                "1772366400000000",
                "1772366400000000000"
            })
    void oneInstantHasManySpellings(String text) throws BadLine {
        assertThat(Instants.millisOf(text)).isEqualTo(NOON);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-03-01",
                "01/03/2026 12:00",
                "2026-02-30T12:00:00Z",
                "2026-03-01 12:00:00 PST",
                "20260301",
                "20260301120000",
                "46082.50001",
                "-5",
                "1e99",
                "noon"
            })
    void whatIsInDoubtIsRefused(String text) {
        assertThatThrownBy(() -> Instants.millisOf(text))
                .isInstanceOf(BadLine.class)
                .hasMessageContaining(text);
    }

    private static Arrival at(long time) {
        return new Arrival(null, Label.click("a"), null, time);
    }

    @Test
    void aFewWrongClocksDoNotMoveTheWatermark() {
        SteadyWatermarks times = new SteadyWatermarks(100, () -> NOON);
        for (int i = 0; i < 3000; i++) {
            times.add(at(i % 5 == 0 ? NOON - 1 : 1000 + i));
        }

        assertThat(times.current()).isBetween(3880L, 3900L);
    }

    @Test
    void aQuietFeedsLastRecordCountsButNotBeyondThePresent() {
        AtomicLong now = new AtomicLong(NOON);
        SteadyWatermarks times = new SteadyWatermarks(0, now::get);
        times.add(at(NOON - 50));
        assertThat(times.current()).isEqualTo(Long.MIN_VALUE);
        times.trustLast();
        assertThat(times.current()).isEqualTo(NOON - 51);
        times.add(at(NOON + 1_000_000));
        times.trustLast();
        assertThat(times.current()).isEqualTo(NOON - 51);
        times.add(at(NOON + 1000));
        times.trustLast();
        assertThat(times.current()).isEqualTo(NOON - 1);
    }

    @Test
    void aFewRecordsFarAheadInAnOldLogAreIgnoredButTrafficMayPause() {
        long start = NOON - 1000 * HOUR;
        SteadyWatermarks times = new SteadyWatermarks(0, () -> NOON);
        LongStream.range(0, 15).forEach(i -> times.add(at(start + 500 * HOUR)));
        LongStream.range(0, 100).forEach(i -> times.add(at(start + i)));
        LongStream.range(0, 40).forEach(i -> times.add(at(start + 3 * HOUR)));
        times.trustLast();
        assertThat(times.current()).isEqualTo(start + 98);

        LongStream.range(0, 60).forEach(i -> times.add(at(start + 8 * HOUR + i)));
        times.trustLast();
        assertThat(times.current()).isEqualTo(start + 8 * HOUR + 58);
    }

    @Test
    void aSparseFeedMovesOnWithEachRecordAndSoDoesALiveOneAfterAPause() {
        AtomicLong now = new AtomicLong(NOON);
        SteadyWatermarks sparse = new SteadyWatermarks(0, now::get);
        LongStream.range(-20, 0).forEach(i -> sparse.add(at(NOON + i * HOUR)));
        sparse.trustLast();
        assertThat(sparse.current()).isEqualTo(NOON - HOUR - 1);

        SteadyWatermarks live = new SteadyWatermarks(0, now::get);
        LongStream.range(-100, 0).forEach(i -> live.add(at(NOON + i)));
        live.add(at(now.addAndGet(9 * HOUR)));
        live.trustLast();
        assertThat(live.current()).isEqualTo(now.get() - 1);
    }

    @Test
    void wrongDatesAreRecognizedAsTheFirstRecordsAfterARestore() {
        SteadyWatermarks times = new SteadyWatermarks(0, () -> NOON);
        times.expectNear(NOON - 1000 * HOUR);
        LongStream.range(0, 100).forEach(i -> times.add(at(NOON - HOUR)));
        times.trustLast();

        assertThat(times.current()).isEqualTo(Long.MIN_VALUE);
        assertThat(times.furthest()).isEqualTo(Long.MIN_VALUE);
    }

    private static boolean isIdleAfter(long quietMillis, LongStream times) {
        AtomicLong clock = new AtomicLong();
        AtomicBoolean idle = new AtomicBoolean();
        WatermarkOutput output = new WatermarkOutput() {
            @Override
            public void emitWatermark(Watermark mark) {}

            @Override
            public void markIdle() {
                idle.set(true);
            }

            @Override
            public void markActive() {}
        };
        PartitionWatermarks partition =
                new PartitionWatermarks(new SteadyWatermarks(0, () -> NOON), 30_000, clock::get, false);
        times.forEach(time -> partition.onEvent(at(time), 0, output));
        partition.onPeriodicEmit(output);
        clock.set(quietMillis);
        partition.onPeriodicEmit(output);
        return idle.get();
    }

    @Test
    void aPartitionWithASteadyFlowIsWaitedForAndOthersAreNot() {
        assertThat(isIdleAfter(HOUR / 2, new Random(1).longs(500, 0, HOUR).sorted()))
                .isFalse();
        assertThat(isIdleAfter(2 * HOUR, new Random(1).longs(500, 0, HOUR).sorted()))
                .isTrue();
        assertThat(isIdleAfter(16_000, LongStream.empty())).isFalse();
        assertThat(isIdleAfter(31_000, LongStream.empty())).isTrue();
        assertThat(isIdleAfter(31_000, LongStream.range(0, 900).map(i -> 100 * i + i / 300 * 60_000)))
                .isTrue();
    }
}
