package dev.flinkps.internal.store;

import dev.flinkps.internal.tables.TableShape;
import dev.flinkps.internal.tables.Widening;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.table.ParameterTable;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** Rewrites stored rows for another update function, or for a table that has grown. They keep their values, and what admission and eviction know of them. */
final class SlotReset {
    private final TableShape from;
    private final TableShape to;
    private final ParameterTable table;
    private final RowArray scratch;
    private final RowCursor cursor;

    SlotReset(TableShape from, TableShape to, ParameterTable table) {
        this.from = from;
        this.to = to;
        this.table = table;
        scratch = new RowArray(to.storedCells());
        cursor = new RowCursor(scratch, to).over(new float[to.pushWidth()], 0);
    }

    /** Holds one shard's rows in memory. */
    void rewrite(RowStore store, int shard) {
        Map<Long, float[]> rows = new LinkedHashMap<>();
        store.scan(shard).forEachRemaining(row -> rows.put(row.getKey(), convert(row.getKey(), row.getValue(), 0)));
        if (!rows.isEmpty()) {
            store.write(shard, rows);
        }
        int number = 0;
        for (byte[] block = store.readBlock(shard, 0); block != null; block = store.readBlock(shard, ++number)) {
            store.writeBlock(shard, number, RowLog.encode(convert(RowLog.decode(block))));
        }
    }

    private RowBatch convert(RowBatch rows) {
        int size = to.storedCells();
        float[] cells = new float[rows.keys().length * size];
        for (int row = 0; row < rows.keys().length; row++) {
            float[] converted = convert(rows.keys()[row], rows.values(), row * from.storedCells());
            System.arraycopy(converted, 0, cells, row * size, size);
        }
        return new RowBatch(rows.keys(), cells);
    }

    private float[] convert(long key, float[] stored, int start) {
        float[] kept = from.width() == to.width()
                ? Arrays.copyOfRange(stored, start, start + to.width())
                : Widening.of(
                        table,
                        Arrays.copyOfRange(stored, start, start + from.stride()),
                        from.width(),
                        from.optimizer());
        float[] cells = Arrays.copyOf(kept, to.storedCells());
        System.arraycopy(stored, start + from.stride(), cells, to.stride(), cells.length - to.stride());
        scratch.set(0, key, cells);
        if (kept.length == to.width()) {
            table.update().initializeSlots(cursor.at(0, 0));
        }
        return scratch.copy(0);
    }
}
