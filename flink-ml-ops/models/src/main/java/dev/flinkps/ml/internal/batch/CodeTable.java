package dev.flinkps.ml.internal.batch;

import java.util.Arrays;

/** A map from numbers to the codes of cells, for one column at a time. It is as small as that column allows, to stay in the CPU's cache. */
final class CodeTable {
    /** The code of a number that the table lacks. No code is lower than -1. */
    static final int ABSENT = -2;

    private static final int FEWEST_SLOTS = 8;

    private long[] numbers = new long[FEWEST_SLOTS];

    /** Each is counted from {@link #ABSENT}, so that an empty slot has 0. */
    private int[] codes = new int[FEWEST_SLOTS];

    private int mask = FEWEST_SLOTS - 1;
    private int size;

    int size() {
        return size;
    }

    /** Empties it, and makes room for so many numbers. */
    void clear(int expected) {
        Arrays.fill(codes, 0, mask + 1, 0);
        int slots = Math.max(FEWEST_SLOTS, Integer.highestOneBit(expected) << 3);
        if (slots > codes.length) {
            numbers = new long[slots];
            codes = new int[slots];
        }
        mask = slots - 1;
        size = 0;
    }

    private int slotOf(long number) {
        int slot = (int) (((number ^ (number >>> 29)) * 0x9e3779b97f4a7c15L) >>> 36) & mask;
        while (numbers[slot] != number && codes[slot] != 0) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    int get(long number) {
        return codes[slotOf(number)] + ABSENT;
    }

    /** For a number that it lacks. */
    void put(long number, int code) {
        int slot = slotOf(number);
        numbers[slot] = number;
        codes[slot] = code - ABSENT;
        if (++size > mask / 2) {
            long[] oldNumbers = Arrays.copyOf(numbers, mask + 1);
            int[] oldCodes = Arrays.copyOf(codes, mask + 1);
            clear(size);
            for (int old = 0; old < oldCodes.length; old++) {
                if (oldCodes[old] != 0) {
                    put(oldNumbers[old], oldCodes[old] + ABSENT);
                }
            }
        }
    }
}
