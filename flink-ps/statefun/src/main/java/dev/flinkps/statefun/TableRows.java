package dev.flinkps.statefun;

import static java.util.Objects.requireNonNull;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** Rows of any tables. A row without values names a key: one to read, or one that is gone. */
final class TableRows {
    static final float[] NO_VALUES = {};

    interface Visitor {
        void visit(String table, long key, float[] values);
    }

    private final Map<String, Map<Long, float[]>> tables = new TreeMap<>();

    void put(String table, long key, float[] values) {
        tables.computeIfAbsent(table, unused -> new LinkedHashMap<>()).put(key, values);
    }

    float[] get(String table, long key) {
        return tables.getOrDefault(table, Map.of()).getOrDefault(key, NO_VALUES);
    }

    /** Also for a row without values. */
    boolean has(String table, long key) {
        return tables.getOrDefault(table, Map.of()).containsKey(key);
    }

    /** Takes over the other's rows, and drops those that it has without values. */
    void update(TableRows other) {
        other.forEach((table, key, values) -> {
            put(table, key, values);
            requireNonNull(tables.get(table)).remove(key, NO_VALUES);
        });
    }

    void forEach(Visitor visitor) {
        tables.forEach((table, rows) -> rows.forEach((key, values) -> visitor.visit(table, key, values)));
    }

    WireWriter write(WireWriter out) {
        return out.list(
                tables.entrySet(),
                table -> out.text(table.getKey())
                        .list(
                                table.getValue().entrySet(),
                                row -> out.number(row.getKey()).floats(row.getValue())));
    }

    static TableRows read(WireReader in) {
        TableRows rows = new TableRows();
        for (int tables = in.integer(); tables > 0; tables--) {
            String table = in.text();
            for (int left = in.integer(); left > 0; left--) {
                long key = in.number();
                float[] values = in.floats();
                rows.put(table, key, values.length == 0 ? NO_VALUES : values);
            }
        }
        return rows;
    }
}
