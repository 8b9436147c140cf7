package dev.flinkps.sql.internal;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ResolvedCatalogModel;

/**
 * Flink's planner takes two calls of {@code ML_PREDICT} on one input for the same if their models have the same output columns, and then
 * gives both the first one's scores. A provider does not see the statement, so this refuses two such models that one thread meets in
 * quick succession with no job in between.
 */
final class PlannedModels {
    private static final Duration ONE_STATEMENT = Duration.ofSeconds(10);

    private record Seen(Map<String, String> options, long nanos) {}

    private static final ThreadLocal<Map<List<?>, Seen>> BY_SHAPE = ThreadLocal.withInitial(HashMap::new);

    private PlannedModels() {}

    static void add(ResolvedCatalogModel model) {
        Seen now = new Seen(model.getOptions(), System.nanoTime());
        Seen other = BY_SHAPE.get()
                .put(
                        List.of(
                                model.getResolvedInputSchema().getColumnCount(),
                                model.getResolvedOutputSchema().getColumnNames()),
                        now);
        if (other != null && !other.options.equals(now.options) && now.nanos - other.nanos < ONE_STATEMENT.toNanos()) {
            clear();
            throw new ValidationException("The models in " + other.options.get("path") + " and "
                    + now.options.get("path") + " both have the OUTPUT "
                    + model.getResolvedOutputSchema().getColumnNames()
                    + ". In one job Flink would take them for the same, so give their columns different names.");
        }
    }

    /** Planning has ended. */
    static void clear() {
        BY_SHAPE.remove();
    }
}
