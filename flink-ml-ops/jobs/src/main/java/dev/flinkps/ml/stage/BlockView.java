package dev.flinkps.ml.stage;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.ModelRow;
import dev.flinkps.publish.ModelView;
import dev.flinkps.table.ParameterTable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;

/** A stage's model data as a model, whose rows are found by {@link RowReader#blockOf}. */
record BlockView(List<ParameterTable> tables, LongFunction<Optional<ModelRow>> blocks) implements ModelView {
    /** Empty for a row that is missing or was evicted. */
    private float[] rowOf(String name, long key) {
        float[] row =
                blocks.apply(RowReader.blockOf(name, key)).map(ModelRow::values).orElse(new float[0]);
        for (ParameterTable table : tables) {
            if (row.length > 0 && table.name().equals(name) && table.width() != row.length) {
                throw new BadInputException("The model data has rows of width " + row.length + " in table " + name
                        + ", but this model needs " + table.width() + ". Set its rank or classes as in training.");
            }
        }
        return row;
    }

    @Override
    public float value(String table, long key, int column) {
        float[] row = rowOf(table, key);
        return row.length == 0 ? 0 : row[column];
    }

    @Override
    public void read(String table, long[] keys, int columns, float[] into) {
        Arrays.fill(into, 0, keys.length * columns, 0);
        for (int i = 0; i < keys.length; i++) {
            float[] row = rowOf(table, keys[i]);
            System.arraycopy(row, 0, into, i * columns, Math.min(columns, row.length));
        }
    }
}
