package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.NewColumns;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.table.Column;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.metrics.MetricGroup;

/** Counts, through restores, the records of a stream that have something to report, such as a new column. They are accumulators and metrics. */
public final class InputCounts {
    private static final String PREFIX = "input: ";
    private static final int MOST_NAMES = 100;

    private final RuntimeContext context;
    private final ListState<Tuple2<String, Long>> state;
    private final Map<String, LongCounter> counters = new HashMap<>();

    /** A column that the format has by now is no longer new. */
    InputCounts(OperatorStateStore store, RuntimeContext context, Set<String> known) throws Exception {
        this.context = context;
        state = store.getListState(
                new ListStateDescriptor<>("input counts", Types.<Tuple2<String, Long>>TUPLE(Types.STRING, Types.LONG)));
        for (Tuple2<String, Long> count : state.get()) {
            if (NewColumns.columnOf(count.f0).filter(known::contains).isEmpty()) {
                add(count.f0, count.f1);
            }
        }
    }

    static Set<String> columnsOf(Format format) {
        return Roles.of(format).schema().columns().stream().map(Column::name).collect(Collectors.toSet());
    }

    void add(Arrival arrival) {
        for (int at = 0; at < arrival.counts().size(); at++) {
            add(arrival.counts().get(at), 1);
        }
    }

    private void add(String name, long count) {
        LongCounter counter = counters.get(name);
        if (counter == null && counters.size() < MOST_NAMES) {
            counter = new LongCounter();
            counters.put(name, counter);
            show(name, counter);
        }
        if (counter != null) {
            counter.add(count);
        }
    }

    private void show(String name, LongCounter counter) {
        // Chained operators share their accumulators' names.
        context.addAccumulator(PREFIX + UUID.randomUUID() + name, counter);
        MetricGroup group = context.getMetricGroup().addGroup("ps");
        Optional<String> column = NewColumns.columnOf(name);
        column.map(found -> group.addGroup("column", found))
                .orElse(group)
                .gauge(column.isPresent() ? "recordsWithNew" : name, counter::getLocalValue);
    }

    void save() throws Exception {
        state.update(counters.entrySet().stream()
                .map(count -> Tuple2.of(count.getKey(), count.getValue().getLocalValue()))
                .toList());
    }

    /** For the library's own jobs: the sums over all of a job's inputs, from its accumulators. */
    public static Map<String, Long> in(Map<String, Object> accumulators) {
        Map<String, Long> counts = new TreeMap<>();
        accumulators.forEach((name, count) -> {
            if (name.startsWith(PREFIX)) {
                counts.merge(
                        name.substring(
                                PREFIX.length() + new UUID(0, 0).toString().length()),
                        (Long) count,
                        Long::sum);
            }
        });
        return counts;
    }
}
