package dev.flinkps.ml.stage;

import dev.flinkps.flink.ModelRow;
import dev.flinkps.ml.internal.given.Require;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableImpl;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/** Between tables and streams. */
final class Tables {
    private static final Map<StreamExecutionEnvironment, Integer> NAMED =
            Collections.synchronizedMap(new WeakHashMap<>());
    private static final TypeInformation<Row> MODEL_DATA = Types.ROW_NAMED(
            new String[] {"version", "name", "id", "weights"},
            Types.LONG,
            Types.STRING,
            Types.LONG,
            Types.PRIMITIVE_ARRAY(Types.FLOAT));

    private Tables() {}

    static Table only(Table[] inputs) {
        Require.that(inputs.length == 1, "This stage takes one table, but got " + inputs.length + ".");
        return inputs[0];
    }

    static StreamTableEnvironment environmentOf(Table table) {
        return (StreamTableEnvironment) ((TableImpl) table).getTableEnvironment();
    }

    static List<String> columnsOf(Table table) {
        return table.getResolvedSchema().getColumnNames();
    }

    static DataStream<Row> rowsOf(Table table) {
        return environmentOf(table).toDataStream(table);
    }

    /** A start for uids that differs within a job, and is the same each time that a program runs. */
    static String uniqueName(DataStream<?> stream, String role) {
        return role + "-" + NAMED.merge(stream.getExecutionEnvironment(), 1, Integer::sum);
    }

    static TypeInformation<Row> typeWith(Table table, List<DataTypes.Field> more) {
        List<DataTypes.Field> fields =
                new ArrayList<>(DataType.getFields(table.getResolvedSchema().toSourceRowDataType()));
        for (DataTypes.Field field : more) {
            Require.that(
                    !columnsOf(table).contains(field.getName()),
                    "The table already has a column \"" + field.getName() + "\". Choose another name for the output.");
            fields.add(field);
        }
        return ExternalTypeInfo.of(DataTypes.ROW(fields));
    }

    static Table ofModelData(StreamTableEnvironment tables, DataStream<ModelRow> rows) {
        return tables.fromDataStream(
                rows.map(row -> Row.of(row.version(), row.table(), row.key(), row.values()), MODEL_DATA));
    }

    static DataStream<ModelRow> modelDataOf(Table table) {
        List<String> expected = List.of(((RowTypeInfo) MODEL_DATA).getFieldNames());
        Require.that(
                columnsOf(table).equals(expected),
                "Model data has the columns " + expected + ", but this table has " + columnsOf(table) + ".");
        return rowsOf(table)
                .map(
                        row -> new ModelRow(
                                row.<Number>getFieldAs(0).longValue(),
                                row.getFieldAs(1),
                                row.<Number>getFieldAs(2).longValue(),
                                floats(row.getFieldAs(3))),
                        TypeInformation.of(ModelRow.class));
    }

    /** A table from SQL has boxed numbers. */
    private static float[] floats(Object array) {
        if (array instanceof float[] plain) {
            return plain;
        }
        return new FloatArrayList(
                        Arrays.stream((Number[]) array).map(Number::floatValue).toList())
                .toFloatArray();
    }
}
