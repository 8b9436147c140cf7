package dev.flinkps.flink.internal.task;

import org.apache.flink.metrics.MetricGroup;

/** Where the loop's operators put their Flink metrics. */
public final class MetricGroups {
    private MetricGroups() {}

    public static MetricGroup of(MetricGroup operator) {
        return operator.addGroup("ps");
    }
}
