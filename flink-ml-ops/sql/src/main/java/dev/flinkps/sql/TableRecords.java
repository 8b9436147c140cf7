package dev.flinkps.sql;

import dev.flinkps.sql.internal.JsonCells;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;

/** A table as the input of a training job: {@code TrainingJob.on(TableRecords.of(tables, table), spec)}. */
public final class TableRecords {
    private TableRecords() {}

    /**
     * Each row as a JSON record, so that the table trains the model that a file of these records would.
     *
     * @param table only with inserts, since an example cannot be unlearned
     */
    public static DataStream<String> of(StreamTableEnvironment tables, Table table) {
        List<String> columns = List.copyOf(table.getResolvedSchema().getColumnNames());
        DataStream<Row> rows = tables.toDataStream(table);
        // With another parallelism, the rows would lose their order.
        return rows.map(row -> JsonCells.recordOf(columns, row::getField), Types.STRING)
                .setParallelism(rows.getParallelism())
                .name("records");
    }
}
