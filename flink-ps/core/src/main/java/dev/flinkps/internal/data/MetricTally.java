package dev.flinkps.internal.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.metric.Metrics;
import java.util.HashMap;
import java.util.Map;

/** Metrics that have been recorded but not sent yet. */
public final class MetricTally implements MetricRecorder {
    private static final int MAX_NAMES = 1000;

    private static final class Total {
        double sum;
        long count;
    }

    private final Map<String, Total> totals = new HashMap<>();

    @Override
    public void record(String name, double sum, long count) {
        Total total = totals.computeIfAbsent(name, unused -> new Total());
        total.sum += sum;
        total.count += count;
        if (totals.size() > MAX_NAMES) {
            throw new BadInputException(
                    "A worker recorded more than " + MAX_NAMES + " metric names, the last being " + name + ".");
        }
    }

    public void record(Metrics metrics) {
        metrics.names().forEach(name -> record(name, metrics.sum(name), metrics.count(name)));
    }

    public Metrics peek() {
        Metrics metrics = Metrics.NONE;
        for (Map.Entry<String, Total> entry : totals.entrySet()) {
            if (entry.getValue().sum != 0 || entry.getValue().count != 0) {
                metrics = metrics.plus(entry.getKey(), entry.getValue().sum, entry.getValue().count);
            }
        }
        return metrics;
    }

    public Metrics drain() {
        Metrics metrics = peek();
        // The names stay, so that the limit holds over the whole run.
        totals.replaceAll((name, total) -> new Total());
        return metrics;
    }
}
