package dev.flinkps.internal.store;

import dev.flinkps.internal.keys.KeyNumbers;

/**
 * Finds a key's place in a {@link RowArray}, by linear probing.
 *
 * <p>An entry is one int: the place plus one, under as many further bits of the key's hash as fit. So the index stays
 * small, and a probe rarely has to look at a row that it does not want.
 */
final class PlaceIndex {
    /** At its emptiest. */
    static final int BYTES_PER_ROW = 4 * Integer.BYTES;

    private final RowArray rows;
    private int[] entries = new int[2];
    private int bits = 1;
    private int mask = 1;

    @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loads that warm the CPU's cache.
    private int sink;

    PlaceIndex(RowArray rows) {
        this.rows = rows;
    }

    /** The key's home slot in the low bits, and what tells it from its neighbours in the others. */
    private int hash(long key) {
        return Integer.rotateLeft(KeyNumbers.spread(key), bits);
    }

    /** Makes room for the capacity of the rows, of which {@code size} are in the index. */
    void grow(int size) {
        if (entries.length < 2 * rows.capacity()) {
            bits = Integer.SIZE - Integer.numberOfLeadingZeros(2 * rows.capacity() - 1);
            entries = new int[1 << bits];
            mask = entries.length - 1;
            for (int place = 0; place < size; place++) {
                add(rows.key(place), place);
            }
        }
    }

    void add(long key, int place) {
        int hash = hash(key);
        int slot = hash & mask;
        while (entries[slot] != 0) {
            slot = (slot + 1) & mask;
        }
        entries[slot] = (hash & ~mask) | (place + 1);
    }

    /** The place, or -1. */
    int find(long key) {
        int hash = hash(key);
        for (int slot = hash & mask; entries[slot] != 0; slot = (slot + 1) & mask) {
            if (((entries[slot] ^ hash) & ~mask) == 0 && rows.key((entries[slot] & mask) - 1) == key) {
                return (entries[slot] & mask) - 1;
            }
        }
        return -1;
    }

    /** Writes for each key a place that is probably its own, or -1, without reading any row. */
    void guess(long[] keys, int from, int to, int[] places) {
        int[] table = entries;
        int last = table.length - 1;
        // With nothing else in this loop, the CPU overlaps its cache misses instead of waiting out each in turn.
        int touched = 0;
        for (int i = from; i < to; i++) {
            touched += table[hash(keys[i]) & last];
        }
        sink = touched;
        for (int i = from; i < to; i++) {
            int hash = hash(keys[i]);
            int entry = table[hash & last];
            places[i] = ((entry ^ hash) & ~last) == 0 ? (entry & last) - 1 : guessPastHome(hash);
        }
    }

    private int guessPastHome(int hash) {
        int slot = hash & mask;
        while (entries[slot] != 0 && ((entries[slot] ^ hash) & ~mask) != 0) {
            slot = (slot + 1) & mask;
        }
        return (entries[slot] & mask) - 1;
    }

    /** Follows {@link RowArray#moveAll}. */
    void moveAll(int[] places) {
        for (int slot = 0; slot < entries.length; slot++) {
            if (entries[slot] != 0) {
                entries[slot] = (entries[slot] & ~mask) | (places[(entries[slot] & mask) - 1] + 1);
            }
        }
    }

    void remove(int place) {
        int gap = hash(rows.key(place)) & mask;
        while ((entries[gap] & mask) != place + 1) {
            gap = (gap + 1) & mask;
        }
        // Entries that probed past the gap move back into it, so that no search stops short of them.
        for (int slot = (gap + 1) & mask; entries[slot] != 0; slot = (slot + 1) & mask) {
            int home = hash(rows.key((entries[slot] & mask) - 1)) & mask;
            if (((slot - home) & mask) >= ((slot - gap) & mask)) {
                entries[gap] = entries[slot];
                gap = slot;
            }
        }
        entries[gap] = 0;
    }
}
