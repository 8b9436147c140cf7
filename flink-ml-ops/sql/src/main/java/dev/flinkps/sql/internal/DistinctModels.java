package dev.flinkps.sql.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogModel;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.factories.ModelProviderFactory;

/**
 * Keeps Flink's planner from taking two models for one, which would give both the first one's scores.
 *
 * <p>The planner's {@code RexModelCall} has no {@code equals} of its own, so only a row type tells two of them apart: the model's INPUT in
 * SQL, and its OUTPUT in the Table API. Flink reads that type just after it has asked for the provider. If another model of the same table
 * environment has the same columns, this therefore adds blanks to the first column's name, in Flink's own copy of the schema. A model
 * without such a twin is left alone.
 */
final class DistinctModels {
    /** The names that the planner compares, and those of the output, which tell two calls apart as well. */
    private record Shape(List<String> compared, List<String> output) {}

    /** The options of the model that has each shape. A table environment is known by its configuration, which is one object. */
    private static final Map<ReadableConfig, Map<Shape, Map<String, String>>> OWNERS = new WeakHashMap<>();

    private DistinctModels() {}

    /** Returns what to run once the plan is made. It gives an OUTPUT its name back, since later queries select by that name. */
    static synchronized Runnable setApart(ModelProviderFactory.Context context) {
        ResolvedCatalogModel model = context.getCatalogModel();
        boolean byOutput = isCalledByTableApi();
        ResolvedSchema schema = byOutput ? model.getResolvedOutputSchema() : model.getResolvedInputSchema();
        // Flink numbers an output whose name the table has too, so score may turn into score0.
        List<String> output = model.getResolvedOutputSchema().getColumnNames().stream()
                .map(name -> name.replaceFirst("[0-9 ]+$", ""))
                .toList();
        Map<Shape, Map<String, String>> owners =
                OWNERS.computeIfAbsent(context.getConfiguration(), unused -> new HashMap<>());
        Map<String, String> options = Map.copyOf(model.getOptions());
        List<Column> columns = schema.getColumns();
        Column declared = columns.get(0);
        while (!options.equals(owners.computeIfAbsent(new Shape(schema.getColumnNames(), output), unused -> options))) {
            columns.set(0, renamed(declared, columns.get(0).getName() + " "));
        }
        return byOutput && !declared.equals(columns.get(0)) ? () -> columns.set(0, declared) : () -> {};
    }

    private static Column renamed(Column column, String name) {
        return Column.physical(name, column.getDataType())
                .withComment(column.getComment().orElse(null));
    }

    /** Nothing in a provider's context tells the two ways apart. */
    private static boolean isCalledByTableApi() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName()
                        .equals("org.apache.flink.table.planner.expressions.converter.ExpressionConverter")));
    }
}
