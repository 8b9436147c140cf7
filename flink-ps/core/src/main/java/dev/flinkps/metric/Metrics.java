package dev.flinkps.metric;

import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Named sums and counts over some stretch of training. Immutable. */
public final class Metrics implements Serializable {
    private static final long serialVersionUID = 1L;

    /** No metric at all. */
    public static final Metrics NONE = new Metrics(Map.of());

    /** The metric that counts pushed rows which {@link dev.flinkps.table.NonFinite#SKIP} left out. */
    public static final String SKIPPED_PUSHES = "skipped_pushes";

    /** The metric that sums the bytes of keys, values and pushes between the workers and the servers of a training job. */
    public static final String BYTES_MOVED = "bytes_moved";

    /**
     * The metric by whose count a worker says how many examples of its batch it only scored. {@link Progress} and
     * {@link Epoch} do not count them as examples.
     */
    public static final String HELD_OUT = "held_out";

    /** The metric that counts the examples of a {@linkplain dev.flinkps.worker.StopRule#needsClosingPass closing pass}. */
    public static final String CLOSING_PASS = "closing_pass";

    private record Total(double sum, long count) implements Serializable {
        Total plus(Total other) {
            return new Total(sum + other.sum, count + other.count);
        }
    }

    private static final Total ZERO = new Total(0, 0);

    private final TreeMap<String, Total> totals;

    private Metrics(Map<String, Total> totals) {
        this.totals = new TreeMap<>(totals);
    }

    /** These metrics with {@code count} more observations of {@code name}, which total {@code sum}. */
    public Metrics plus(String name, double sum, long count) {
        Metrics result = new Metrics(totals);
        result.totals.merge(name, new Total(sum, count), Total::plus);
        return result;
    }

    /** The observations of both. */
    public Metrics plus(Metrics other) {
        if (other.totals.isEmpty()) {
            return this;
        }
        Metrics result = new Metrics(totals);
        other.totals.forEach((name, total) -> result.totals.merge(name, total, Total::plus));
        return result;
    }

    /** The names that were recorded, sorted. */
    public Set<String> names() {
        return Collections.unmodifiableSet(totals.keySet());
    }

    /** Zero for a name that was never recorded. */
    public double sum(String name) {
        return totals.getOrDefault(name, ZERO).sum;
    }

    /** Zero for a name that was never recorded. */
    public long count(String name) {
        return totals.getOrDefault(name, ZERO).count;
    }

    /** NaN for a name that was never recorded. */
    public double mean(String name) {
        return sum(name) / count(name);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Metrics that && totals.equals(that.totals);
    }

    @Override
    public int hashCode() {
        return totals.hashCode();
    }

    @Override
    public String toString() {
        return totals.toString();
    }
}
