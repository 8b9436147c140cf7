package dev.flinkps.harness.internal.check;

import dev.flinkps.internal.model.ModelDigest;
import dev.flinkps.internal.model.SavedRows;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelView;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.SortedMap;
import java.util.TreeMap;

/** The values of a whole model, in memory. */
public final class ModelRows {
    private final Map<String, Integer> widths = new TreeMap<>();
    private final Map<String, SortedMap<Long, float[]>> tables = new TreeMap<>();

    private ModelRows() {}

    public static ModelRows of(List<ServerTables> servers) {
        ModelRows rows = new ModelRows();
        for (ServerTables server : servers) {
            for (TableShard table : server.all()) {
                SavedRows.forEach(
                        table,
                        rows.collector(table.shape().name(), table.shape().width())::accept);
            }
        }
        return rows;
    }

    public static ModelRows of(Model model) throws IOException {
        ModelRows rows = new ModelRows();
        for (String table : model.tables()) {
            model.forEachRow(table, rows.collector(table, model.width(table)));
        }
        return rows;
    }

    private ModelView.RowConsumer collector(String name, int width) {
        widths.put(name, width);
        Map<Long, float[]> table = tables.computeIfAbsent(name, unused -> new TreeMap<>());
        return (key, cells) -> {
            if (table.put(key, Arrays.copyOf(cells, width)) != null) {
                throw new Violation("exactly once", "key " + key + " of table " + name + " is in the model twice");
            }
        };
    }

    public SortedMap<Long, float[]> table(String name) {
        SortedMap<Long, float[]> table = tables.get(name);
        if (table == null) {
            throw new NoSuchElementException("There is no table " + name + ".");
        }
        return table;
    }

    public float[] row(String table, long key) {
        float[] row = table(table).get(key);
        if (row == null) {
            throw new NoSuchElementException("Table " + table + " has no row " + key + ": nothing was pushed to it.");
        }
        return row.clone();
    }

    SortedMap<Long, float[]> remove(String name) {
        SortedMap<Long, float[]> table = table(name);
        tables.remove(name);
        widths.remove(name);
        return table;
    }

    public String sha256() {
        ModelDigest digest = new ModelDigest();
        widths.forEach((name, width) ->
                table(name).forEach(digest.table(name, width, table(name).size())::visit));
        return digest.finish();
    }
}
