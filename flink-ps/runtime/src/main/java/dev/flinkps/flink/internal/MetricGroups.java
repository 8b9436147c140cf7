package dev.flinkps.flink.internal;

import org.apache.flink.metrics.MetricGroup;

/** Where the loop's operators put their Flink metrics. */
final class MetricGroups {
    private MetricGroups() {}

    static MetricGroup of(MetricGroup operator) {
        return operator.addGroup("ps");
    }
}
