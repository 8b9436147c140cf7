package dev.flinkps.model;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.model.MappedTable;
import dev.flinkps.publish.ModelView;
import java.util.Map;
import java.util.function.Function;

/** The tables of a saved model, in mapped files. */
record MappedModel(Map<String, MappedTable> tables, Function<String, BadInputException> missing) implements ModelView {
    private MappedTable table(String name) {
        MappedTable table = tables.get(name);
        if (table == null) {
            throw missing.apply(name);
        }
        return table;
    }

    @Override
    public float value(String table, long key, int column) {
        float[] value = new float[1];
        table(table).read(key, column, 1, value, 0);
        return value[0];
    }

    @Override
    public void read(String table, long[] keys, int columns, float[] into) {
        MappedTable rows = table(table);
        for (int i = 0; i < keys.length; i++) {
            rows.read(keys[i], 0, columns, into, i * columns);
        }
    }

    @Override
    public boolean has(String table, long key) {
        return table(table).read(key, 0, 0, new float[0], 0);
    }
}
