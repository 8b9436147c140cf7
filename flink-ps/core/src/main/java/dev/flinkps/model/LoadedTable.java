package dev.flinkps.model;

import dev.flinkps.data.BadInputException;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.Objects;

/**
 * A table of a saved model, in memory. It never changes, so threads may share it.
 *
 * <p>Scoring a large model is mostly waiting for memory. So a row's first value lies beside its key, and the lookups of an
 * example first touch all their slots, which lets their cache misses overlap. A general map can do neither.
 */
final class LoadedTable {
    private static final int MAX_VALUES = 1 << 29;
    private static final int MAX_ROWS = 1 << 28;

    /** Gathers rows, whose keys must differ. */
    static final class Builder {
        private final String name;
        private final int width;
        private final LongArrayList keys;
        private final FloatArrayList values;

        /** Growing would hold a large table twice for a moment, so it takes room for the expected rows at once. */
        Builder(String name, int width, long expectedRows) {
            int rows = expectedRows <= Math.min(MAX_ROWS, MAX_VALUES / width) ? (int) Math.max(0, expectedRows) : 0;
            keys = new LongArrayList(rows);
            values = new FloatArrayList(rows * width);
            this.name = name;
            this.width = width;
        }

        void add(long key, float[] row) {
            if (values.size() > MAX_VALUES - width || keys.size() == MAX_ROWS) {
                throw new BadInputException("Table " + name + " has too many rows to load. Stream it with forEachRow.");
            }
            keys.add(key);
            values.addElements(values.size(), row);
        }

        LoadedTable build() {
            return new LoadedTable(width, keys, values.elements());
        }
    }

    private final int width;
    private final float[] values;
    /** Two words for each slot: the key; and the row's number plus one, above the bits of its first value. */
    private final long[] slots;

    private final long capacity;

    private LoadedTable(int width, LongArrayList keys, float[] values) {
        this.width = width;
        this.values = width == 1 ? new float[0] : values;
        capacity = keys.size() + keys.size() / 2 + 1L;
        slots = new long[(int) (2 * capacity)];
        for (int row = 0; row < keys.size(); row++) {
            int slot = slotOf(keys.getLong(row));
            slots[slot] = keys.getLong(row);
            slots[slot + 1] = (row + 1L) << Integer.SIZE | (Float.floatToRawIntBits(values[row * width]) & 0xffffffffL);
        }
    }

    private int homeOf(long key) {
        return 2 * (int) ((((key * 0x9e3779b97f4a7c15L) >>> Integer.SIZE) * capacity) >>> Integer.SIZE);
    }

    /** The key's slot, or the empty one where it would be. */
    private int slotOf(long key) {
        int slot = homeOf(key);
        while (slots[slot] != key && slots[slot + 1] != 0) {
            slot = slot + 2 == slots.length ? 0 : slot + 2;
        }
        return slot;
    }

    boolean has(long key) {
        return slots[slotOf(key) + 1] != 0;
    }

    /** Zero for a key that was never pushed to. */
    float value(long key, int column) {
        Objects.checkIndex(column, width);
        long found = slots[slotOf(key) + 1];
        return column == 0 || found == 0
                ? Float.intBitsToFloat((int) found)
                : values[((int) (found >>> Integer.SIZE) - 1) * width + column];
    }

    void read(long[] keys, int columns, float[] into) {
        Objects.checkIndex(columns - 1, width);
        for (int i = 0; i < keys.length; i++) {
            into[i * columns] = Float.intBitsToFloat((int) slots[homeOf(keys[i]) + 1]);
        }
        for (int i = 0; i < keys.length; i++) {
            long found = slots[slotOf(keys[i]) + 1];
            into[i * columns] = Float.intBitsToFloat((int) found);
            if (columns > 1 && found != 0) {
                System.arraycopy(values, ((int) (found >>> Integer.SIZE) - 1) * width, into, i * columns, columns);
            } else if (columns > 1) {
                Arrays.fill(into, i * columns, (i + 1) * columns, 0);
            }
        }
    }
}
