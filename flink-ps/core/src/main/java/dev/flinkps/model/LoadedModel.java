package dev.flinkps.model;

import dev.flinkps.data.BadInputException;
import dev.flinkps.publish.ModelView;
import java.util.Map;
import java.util.function.Function;

/** The tables of a saved model, in memory. */
record LoadedModel(Map<String, LoadedTable> tables, Function<String, BadInputException> missing) implements ModelView {
    private LoadedTable table(String name) {
        LoadedTable table = tables.get(name);
        if (table == null) {
            throw missing.apply(name);
        }
        return table;
    }

    @Override
    public float value(String table, long key, int column) {
        return table(table).value(key, column);
    }

    @Override
    public void read(String table, long[] keys, int columns, float[] into) {
        table(table).read(keys, columns, into);
    }

    @Override
    public boolean has(String table, long key) {
        return table(table).has(key);
    }
}
