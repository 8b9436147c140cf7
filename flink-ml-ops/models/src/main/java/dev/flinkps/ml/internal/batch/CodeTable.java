package dev.flinkps.ml.internal.batch;

import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/** A map from numbers to the codes of cells, for one column at a time. It is as small as that column allows, to stay in the CPU's cache. */
final class CodeTable {
    /** The code of a number that the table lacks. No code is lower than -1. */
    static final int ABSENT = -2;

    private static final int FEWEST_SLOTS = 8;

    /** Up to so many slots, a table has few entries for its size, which spares most collisions. */
    private static final int ROOMY_SLOTS = 4096;

    /** Each is the place of an entry, or 0. */
    private int[] slots = new int[FEWEST_SLOTS];

    private int mask = FEWEST_SLOTS - 1;

    /** The entries, from 1 on. Entry 0 takes the number that is being looked for, so that an empty slot ends a search as a match does. */
    private long[] numbers = new long[FEWEST_SLOTS];

    private int[] codes = new int[FEWEST_SLOTS];
    private int size;
    private int lastSlot;

    CodeTable() {
        codes[0] = ABSENT;
    }

    int size() {
        return size;
    }

    /** Empties it, and makes room for so many numbers. */
    void clear(int expected) {
        resize(expected);
        size = 0;
    }

    private void resize(int entries) {
        Arrays.fill(slots, 0, mask + 1, 0);
        int bit = Integer.highestOneBit(entries);
        int count = Math.max(FEWEST_SLOTS, Math.max(4 * bit, Math.min(ROOMY_SLOTS, 16 * bit)));
        slots = count > slots.length ? new int[count] : slots;
        mask = count - 1;
    }

    private int homeOf(long number) {
        return (int) (((number ^ (number >>> 29)) * 0x9e3779b97f4a7c15L) >>> 36) & mask;
    }

    int get(long number) {
        numbers[0] = number;
        int slot = homeOf(number);
        while (numbers[slots[slot]] != number) {
            slot = (slot + 1) & mask;
        }
        lastSlot = slot;
        return codes[slots[slot]];
    }

    /** Gives a code to the number that the last call did not find. */
    void putLast(int code) {
        if (++size == codes.length) {
            numbers = LongArrays.grow(numbers, size + 1);
            codes = Arrays.copyOf(codes, numbers.length);
        }
        numbers[size] = numbers[0];
        codes[size] = code;
        slots[lastSlot] = size;
        if (size > mask / 2) {
            grow();
        }
    }

    private void grow() {
        resize(size);
        for (int entry = 1; entry <= size; entry++) {
            int slot = homeOf(numbers[entry]);
            while (slots[slot] != 0) {
                slot = (slot + 1) & mask;
            }
            slots[slot] = entry;
        }
    }
}
