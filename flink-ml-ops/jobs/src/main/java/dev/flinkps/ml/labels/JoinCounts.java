package dev.flinkps.ml.labels;

import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.MetricGroup;

/** One subtask's share of each {@link JoinCount}. Flink adds up the accumulators of the join's two operators by their names. */
@SuppressWarnings("EnumOrdinal") // The enum says that checkpoints store its ordinals.
final class JoinCounts {
    /** Those that the {@link GapFilter} counts. */
    static final Set<JoinCount> OUTCOMES =
            Set.of(JoinCount.POSITIVES, JoinCount.NEGATIVES, JoinCount.UNOBSERVED_IMPRESSIONS);

    private final LongCounter[] counts =
            Stream.generate(LongCounter::new).limit(JoinCount.values().length).toArray(LongCounter[]::new);

    static String accumulator(String join, String figure) {
        return join + " " + figure;
    }

    static MetricGroup metrics(RuntimeContext context) {
        return context.getMetricGroup().addGroup("ps").addGroup("join");
    }

    void show(String join, RuntimeContext context, Set<JoinCount> gauges) {
        for (JoinCount count : JoinCount.values()) {
            context.addAccumulator(accumulator(join, count.id()), counts[count.ordinal()]);
        }
        gauges.forEach(count -> metrics(context).gauge(count.id(), counts[count.ordinal()]::getLocalValue));
    }

    void count(JoinCount what) {
        counts[what.ordinal()].add(1L);
    }

    long get(JoinCount what) {
        return counts[what.ordinal()].getLocalValuePrimitive();
    }

    long[] stored() {
        return Stream.of(counts).mapToLong(LongCounter::getLocalValuePrimitive).toArray();
    }

    void add(long[] stored) {
        for (int at = 0; at < stored.length; at++) {
            counts[at].add(stored[at]);
        }
    }
}
