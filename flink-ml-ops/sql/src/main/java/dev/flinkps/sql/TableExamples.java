package dev.flinkps.sql;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.RecordReader;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.sql.internal.JsonCells;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Examples from any table with ordinary columns, so that each of Flink's connectors is an input. Save the properties of {@link #format}
 * with the model, which then scores the same columns from files, over HTTP and in SQL.
 *
 * @param examples in the table's order. A row with a null label is only scored, and a bad one fails the job
 * @param format with the schema that the columns' types have settled
 */
public record TableExamples(DataStream<SparseExample> examples, RecordFormat format) {
    private static final List<String> SETTINGS_OF_COLUMNS =
            List.of("label", "id", "weight", "ignore", "categorical", "numeric", "multi", "dates", "user", "item");

    /**
     * Strings, bytes and booleans are categories, fractions are numbers, arrays are lists, and dates and timestamps are times. Whole numbers,
     * also those of a DECIMAL(p, 0), count both as names and as amounts. The format's settings overrule that, and name the label.
     *
     * @param table only with inserts, since an example cannot be unlearned
     * @param given such as {@code RecordFormat.jsonLines().with("label", "clicked")}, or that of the model to go on from
     */
    public static TableExamples of(StreamTableEnvironment tables, Table table, RecordFormat given) {
        List<String> columns = table.getResolvedSchema().getColumnNames();
        RecordFormat format = given.with("format", "json");
        Set<String> decided = SETTINGS_OF_COLUMNS.stream()
                .flatMap(setting -> Stream.of(given.settings()
                        .getOrDefault(setting, setting.equals("label") ? "label,class,target,y,click" : "")
                        .split(",", -1)))
                .map(TableExamples::normalized)
                .collect(Collectors.toSet());
        for (Column column : table.getResolvedSchema().getColumns()) {
            String setting = settingFor(column.getDataType().getLogicalType());
            if (!setting.isEmpty()
                    && !decided.contains(normalized(column.getName()))
                    && !given.settings().containsKey("schema")) {
                String before = format.settings().get(setting);
                format = format.with(setting, (before == null ? "" : before + ",") + column.getName());
            }
        }
        // Nothing but a missing column would be warned of, and a table has no later rows that could still bring it.
        RecordFormat settled =
                format.withSchemaOf(List.of(JsonCells.recordOf(format, columns, unused -> null)), warning -> {
                    throw new BadInputException(warning);
                });
        if (!settled.settings().containsKey("feedback")
                && settled.fields().stream()
                        .noneMatch(field -> field.kind().equals("label")
                                && columns.stream()
                                        .map(TableExamples::normalized)
                                        .anyMatch(field.name()::equals))) {
            throw new BadInputException(
                    "Name the label column with the setting `label`. The columns are " + columns + ".");
        }
        return new TableExamples(
                tables.toDataStream(table)
                        .map(new Reading(
                                columns, settled.withLabels(settled.labels().orNone())))
                        .name("examples"),
                settled);
    }

    private static String normalized(String name) {
        return name.strip().toLowerCase(Locale.ROOT);
    }

    /** Empty where each cell decides. */
    private static String settingFor(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case CHAR, VARCHAR, BINARY, VARBINARY, BOOLEAN -> "categorical";
            case FLOAT, DOUBLE -> "numeric";
            case DECIMAL -> ((DecimalType) type).getScale() == 0 ? "" : "numeric";
            case DATE, TIME_WITHOUT_TIME_ZONE, TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> "dates";
            case ARRAY -> settingFor(type.getChildren().get(0)).equals("numeric") ? "" : "multi";
            default -> "";
        };
    }

    private static final class Reading implements MapFunction<Row, SparseExample> {
        private static final long serialVersionUID = 1L;

        private final List<String> columns;
        private final RecordFormat format;
        private transient @Nullable RecordReader reader;

        Reading(List<String> columns, RecordFormat format) {
            this.columns = List.copyOf(columns);
            this.format = format;
        }

        @Override
        public SparseExample map(Row row) {
            reader = reader == null ? format.reader() : reader;
            try {
                return reader.read(JsonCells.recordOf(format, columns, row::getField))
                        .orElseThrow();
            } catch (BadInputException e) {
                // A restart would only meet the same row again.
                throw new SuppressRestartsException(e);
            }
        }
    }
}
