package dev.flinkps.ml.internal.cells;

import it.unimi.dsi.fastutil.floats.FloatArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;

/** Adds cells to a {@link CellStore}. One thread uses it at a time. */
public final class CellWriter {
    private CellStore store = new CellStore(new Object(), new int[64], new int[65], new long[64], new float[64]);
    private int cells;

    /** It has all cells so far. */
    public CellStore store() {
        return store;
    }

    public int cells() {
        return cells;
    }

    public int features() {
        return store.starts()[cells];
    }

    /** Adds a cell with these features, and returns its code. */
    public int add(int field, long[] keys, float[] values, int from, int to) {
        int start = features();
        int end = Math.addExact(start, to - from);
        if (cells == store.fields().length || end > store.keys().length) {
            grow(end);
        }
        if (to - from == 1) {
            store.keys()[start] = keys[from];
            store.values()[start] = values[from];
        } else {
            System.arraycopy(keys, from, store.keys(), start, to - from);
            System.arraycopy(values, from, store.values(), start, to - from);
        }
        store.fields()[cells] = field;
        store.starts()[cells + 1] = end;
        return cells++;
    }

    private void grow(int features) {
        int[] fields = IntArrays.grow(store.fields(), cells + 1);
        store = new CellStore(
                store.lineage(),
                fields,
                IntArrays.ensureCapacity(store.starts(), fields.length + 1),
                LongArrays.grow(store.keys(), features),
                FloatArrays.grow(store.values(), features));
    }

    /** Starts an empty store, and leaves the old one to the rows that use it. */
    public void startAnew() {
        int room = cells + cells / 8;
        int features = features() + features() / 8;
        store = new CellStore(new Object(), new int[room], new int[room + 1], new long[features], new float[features]);
        cells = 0;
    }

    /** Empties the store, which nobody else may hold. */
    public void clear() {
        cells = 0;
    }
}
