package dev.flinkps.ml.internal.batch;

import dev.flinkps.ml.internal.cells.CellStore;
import dev.flinkps.ml.internal.cells.CellWriter;
import java.util.Arrays;

/** Numbers cells by their field and their features, from 0 in the order in which they first come. */
final class DistinctCells {
    private static final long SPREAD = 0x9e3779b97f4a7c15L;

    private final CellWriter cells = new CellWriter();

    /** A cell's hash in the high half, and its number plus one in the low half. An empty slot is 0. */
    private long[] slots = new long[128];

    CellStore store() {
        return cells.store();
    }

    int size() {
        return cells.cells();
    }

    void clear() {
        Arrays.fill(slots, 0);
        cells.clear();
    }

    int numberOf(int field, long[] keys, float[] values, int from, int to) {
        long sum = field;
        for (int at = from; at < to; at++) {
            sum = Long.rotateLeft(sum, 23) + keys[at] * SPREAD + Float.floatToRawIntBits(values[at]);
        }
        int hash = (int) (((sum ^ (sum >>> Integer.SIZE)) * SPREAD) >>> Integer.SIZE);
        int slot = hash & (slots.length - 1);
        for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            int cell = (int) slots[slot] - 1;
            if ((int) (slots[slot] >>> Integer.SIZE) == hash && holds(cell, field, keys, values, from, to)) {
                return cell;
            }
        }
        int cell = cells.add(field, keys, values, from, to);
        slots[slot] = (long) hash << Integer.SIZE | (cell + 1);
        if (cell >= slots.length / 2) {
            grow();
        }
        return cell;
    }

    private boolean holds(int cell, int field, long[] keys, float[] values, int from, int to) {
        CellStore store = cells.store();
        int start = store.starts()[cell];
        boolean same = store.fields()[cell] == field && store.starts()[cell + 1] - start == to - from;
        for (int at = from; same && at < to; at++, start++) {
            same = store.keys()[start] == keys[at] && store.values()[start] == values[at];
        }
        return same;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        for (long entry : old) {
            if (entry != 0) {
                int slot = (int) (entry >>> Integer.SIZE) & (slots.length - 1);
                while (slots[slot] != 0) {
                    slot = (slot + 1) & (slots.length - 1);
                }
                slots[slot] = entry;
            }
        }
    }
}
