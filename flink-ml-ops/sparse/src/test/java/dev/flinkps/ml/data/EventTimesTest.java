package dev.flinkps.ml.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.ml.internal.table.Instants;
import dev.flinkps.ml.internal.text.BadLine;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventTimesTest {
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
        assertThat(times.current()).isEqualTo(NOON - 1);
    }
}
