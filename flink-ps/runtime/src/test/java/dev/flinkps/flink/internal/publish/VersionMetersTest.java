package dev.flinkps.flink.internal.publish;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.internal.publish.Baseline;
import dev.flinkps.internal.publish.ChunkWriter;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Objection;
import dev.flinkps.internal.publish.Ruling;
import dev.flinkps.internal.publish.VersionId;
import dev.flinkps.internal.publish.gate.Ledger;
import dev.flinkps.metric.Progress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Test;

class VersionMetersTest {
    private final Map<String, Gauge<?>> gauges = new HashMap<>();

    private MetricGroup group(String prefix) {
        return new UnregisteredMetricsGroup() {
            @Override
            public MetricGroup addGroup(String name) {
                return group(prefix + name + ".");
            }

            @Override
            public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
                assertThat(gauges.put(prefix + name, gauge))
                        .as("an earlier gauge " + name)
                        .isNull();
                return gauge;
            }
        };
    }

    private static Commit version(long number, double loss) {
        VersionId id = new VersionId(1, number);
        return Commit.of(id, 0, false, Progress.NONE, new ChunkWriter(id, 0, chunk -> {}))
                .ruled(new Ruling(List.of(), Map.of("loss", loss), Baseline.NONE));
    }

    private Map<String, Object> values() {
        return gauges.keySet().stream()
                .collect(Collectors.toMap(name -> name, name -> gauges.get(name).getValue()));
    }

    @Test
    void metricsShowWhatWasHeldBackAndWhy() {
        VersionMeters meters = new VersionMeters(group(""), Ledger.EMPTY);
        meters.onCommitted(version(1, 0.32));
        meters.onCommitted(version(2, 2.21).ruled(Ruling.against(Objection.Cause.WORSE, "too high")));
        assertThat(values())
                .containsAllEntriesOf(Map.of(
                        "ps.versionsPassed",
                        1L,
                        "ps.versionsHeldBack",
                        1L,
                        "ps.lastPassedVersion",
                        1L,
                        "ps.newestHeldBack",
                        1,
                        "ps.heldBackReason",
                        "too high",
                        "ps.heldBackBy.worse",
                        1L,
                        "ps.heldBackBy.limit",
                        0L,
                        "ps.gate.loss",
                        2.21));
        meters.onCommitted(version(3, 0.31));
        assertThat(values())
                .containsAllEntriesOf(
                        Map.of("ps.newestHeldBack", 0, "ps.heldBackReason", "", "ps.lastPassedVersion", 3L));
    }
}
