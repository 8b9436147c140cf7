package dev.flinkps.model;

import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Objects;

/** A table of a saved model, in memory. It never changes, so threads may share it. */
public final class LoadedTable {
    static final int MAX_VALUES = 1 << 29;

    private final int width;
    private final Long2IntOpenHashMap offsets = new Long2IntOpenHashMap();
    private final FloatArrayList values = new FloatArrayList();

    LoadedTable(int width) {
        this.width = width;
        offsets.defaultReturnValue(-1);
    }

    void add(long key, float[] row) {
        offsets.put(key, values.size());
        values.addElements(values.size(), row);
    }

    public boolean contains(long key) {
        return offsets.containsKey(key);
    }

    /** Zero for a key that was never pushed to. */
    public float value(long key, int column) {
        Objects.checkIndex(column, width);
        int offset = offsets.get(key);
        return offset < 0 ? 0 : values.getFloat(offset + column);
    }
}
