package dev.flinkps.internal.publish;

import dev.flinkps.internal.store.RowVisitor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A version as a full snapshot under layers of changes, newest first. Versions share layers, so a small change costs little. */
public record LayeredVersion(Commit commit, List<Layer> layers, long bytesReceived) {
    /** A layer is merged into the next unless that is this much larger, which keeps the layers few. */
    private static final int GROWTH = 4;

    LayeredVersion then(Commit next, Layer changes, long received) {
        List<Layer> all = new ArrayList<>(layers);
        all.add(0, changes);
        int merged = 1;
        for (long bytes = changes.bytes();
                merged < all.size() && bytes * GROWTH >= all.get(merged).bytes();
                merged++) {
            bytes += all.get(merged).bytes();
        }
        if (merged > 1) {
            Layer one = merge(all.subList(0, merged), merged == all.size(), next.id());
            all.subList(1, merged).clear();
            all.set(0, one);
        }
        return new LayeredVersion(next, all, received);
    }

    /** A snapshot need not remember which keys were evicted. */
    private static Layer merge(List<Layer> newestFirst, boolean isSnapshot, VersionId id) {
        Layer merged = new Layer();
        ChunkWriter writer = new ChunkWriter(id, 0, merged::add);
        tablesOf(newestFirst)
                .forEach(table -> forEachRow(
                        rowsOf(table, newestFirst),
                        page -> isSnapshot && page.width == 0
                                ? null
                                : writer.rows(table, page.width, Chunk.Slots.NONE, page.hasHalves)));
        writer.finish();
        return merged.sealed();
    }

    private static Stream<String> tablesOf(List<Layer> layers) {
        return layers.stream()
                .flatMap(layer -> layer.tables().stream())
                .distinct()
                .sorted();
    }

    private static List<TableRows> rowsOf(String table, List<Layer> layers) {
        List<TableRows> rows = new ArrayList<>(layers.size());
        for (Layer layer : layers) {
            TableRows own = layer.table(table);
            if (own != null) {
                rows.add(own);
            }
        }
        return rows;
    }

    /** Visits the rows that no newer layer overrides, of the pages that have a visitor. */
    private static void forEachRow(
            List<TableRows> newestFirst, Function<TableRows.Page, @Nullable RowVisitor> visitorOf) {
        for (int depth = 0; depth < newestFirst.size(); depth++) {
            List<TableRows> newer = newestFirst.subList(0, depth);
            for (TableRows.Page page : newestFirst.get(depth).pages) {
                RowVisitor visitor = visitorOf.apply(page);
                for (int row = page.firstRow; visitor != null && row < page.bytes.limit(); row += page.rowBytes) {
                    long key = page.bytes.getLong(row);
                    if (read(newer, key, 0, 0, Chunk.NO_VALUES, 0) < 0) {
                        float[] values = new float[page.width];
                        page.read(row, 0, values.length, values, 0);
                        visitor.visit(key, values);
                    }
                }
            }
        }
    }

    /** Copies values of the key's newest row. Returns that row's width, which is 0 if it was evicted, or -1 if there is none. */
    private static int read(List<TableRows> newestFirst, long key, int from, int count, float[] into, int offset) {
        for (int depth = 0; depth < newestFirst.size(); depth++) {
            TableRows rows = newestFirst.get(depth);
            long place = rows.find(key);
            if (place != TableRows.ABSENT) {
                TableRows.Page page = rows.pageOf(place);
                page.read(TableRows.rowOf(place), from, count, into, offset);
                return page.width;
            }
        }
        return -1;
    }

    public void forEachRow(String table, RowVisitor visitor) {
        forEachRow(rowsOf(table, layers), page -> page.width > 0 ? visitor : null);
    }

    public float value(String table, long key, int column) {
        float[] value = {0};
        var unused = read(rowsOf(table, layers), key, column, 1, value, 0);
        return value[0];
    }

    private int widthOf(String table, long key) {
        return read(rowsOf(table, layers), key, 0, 0, Chunk.NO_VALUES, 0);
    }

    public boolean has(String table, long key) {
        return widthOf(table, key) > 0;
    }

    public void read(String table, long[] keys, int columns, float[] into) {
        Arrays.fill(into, 0, keys.length * columns, 0);
        List<TableRows> rows = rowsOf(table, layers);
        for (int i = 0; i < keys.length; i++) {
            var unused = read(rows, keys[i], 0, columns, into, i * columns);
        }
    }

    public Optional<float[]> row(String table, long key) {
        float[] row = new float[Math.max(0, widthOf(table, key))];
        read(table, new long[] {key}, row.length, row);
        return row.length == 0 ? Optional.empty() : Optional.of(row);
    }

    public List<String> tables() {
        return tablesOf(layers).toList();
    }

    public long number() {
        return commit.number();
    }

    @Override
    public String toString() {
        return "version " + number();
    }
}
