package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.EightBytes;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.util.Arrays;

/**
 * The dictionary of one column: from the bytes of a cell to its code, so that a cell which comes again is not read again. It changes only
 * the speed, and so it may forget or pass over any cell.
 */
final class CellCodes {
    static final int UNKNOWN = -2;

    private static final int LONGEST_CELL = 128;

    /** After so many new cells, it gives up on a column in which hardly any come again. */
    private static final int CELLS_TO_TRY = 512;

    private static final int NEW_FOR_A_REPEAT = 4;
    private static final int LENGTH_SHIFT = Long.SIZE - Byte.SIZE;
    private static final long SPREAD = 0x9e3779b97f4a7c15L;

    /**
     * Two numbers for each slot. The first is 0 in an empty one. For a short cell it is the cell itself, and for a longer one a hash.
     * The second holds the code, and above it where a longer cell's text is.
     */
    private long[] slots = new long[8];

    private int shift = Long.SIZE - 2;
    private byte[] texts = {};
    private int textBytes;
    private int size;
    private int repeats;
    private boolean givenUp;

    /** Where the cell that was last not found belongs, or -1. */
    private int vacancy;

    private long vacantWord;

    void clear() {
        if (size > 0) {
            Arrays.fill(slots, 0);
        }
        textBytes = 0;
        size = 0;
        repeats = 0;
        givenUp = false;
    }

    /** The code that was {@linkplain #put put} for this cell, which must not be empty, or else {@link #UNKNOWN}. */
    int find(byte[] text, int from, int to) {
        int length = to - from;
        if (length <= Long.BYTES && from <= text.length - Long.BYTES) {
            long bytes = EightBytes.at(text, from) & (-1L >>> (Long.SIZE - Byte.SIZE * length));
            // A cell of fewer than eight bytes has its length in place of the last. One of eight must not look like
            // such a cell.
            long word = bytes | (long) (length & 7) << LENGTH_SHIFT;
            if (bytes >>> LENGTH_SHIFT >= (length & Long.BYTES)) {
                return findShort(word);
            }
        }
        return findLong(text, from, to);
    }

    private int findShort(long word) {
        long[] table = slots;
        int at = home(word);
        while (table[at] != word) {
            if (table[at] == 0) {
                return missed(at, word);
            }
            at = (at + 2) & (table.length - 1);
        }
        repeats++;
        return (int) table[at + 1];
    }

    private int findLong(byte[] text, int from, int to) {
        if (givenUp || to - from > LONGEST_CELL) {
            return missed(-1, 0);
        }
        // Its last byte is 0, which that of no short cell is.
        long word = hashOf(text, from, to) >>> (2 * Byte.SIZE) << Byte.SIZE | (to - from);
        int at = home(word);
        for (; slots[at] != 0; at = (at + 2) & (slots.length - 1)) {
            int start = (int) (slots[at + 1] >>> Integer.SIZE);
            if (slots[at] == word && Arrays.equals(texts, start, start + to - from, text, from, to)) {
                repeats++;
                return (int) slots[at + 1];
            }
        }
        return missed(at, word);
    }

    private static long hashOf(byte[] text, int from, int to) {
        long hash = 0;
        if (to - from < Long.BYTES) {
            for (int at = from; at < to; at++) {
                hash = (hash + text[at]) * SPREAD;
            }
            return hash;
        }
        for (int at = from; at < to - Long.BYTES; at += Long.BYTES) {
            hash = Long.rotateLeft((hash ^ EightBytes.at(text, at)) * SPREAD, Integer.SIZE);
        }
        return (hash ^ EightBytes.at(text, to - Long.BYTES)) * SPREAD;
    }

    private int home(long word) {
        return 2 * (int) ((word * SPREAD) >>> shift);
    }

    private int missed(int at, long word) {
        vacancy = at;
        vacantWord = word;
        return UNKNOWN;
    }

    /** Gives its code to the cell that the last call did not find. */
    void put(byte[] text, int from, int to, int code) {
        givenUp |= size >= CELLS_TO_TRY && size > NEW_FOR_A_REPEAT * (long) repeats;
        if (vacancy < 0 || givenUp) {
            return;
        }
        slots[vacancy] = vacantWord;
        slots[vacancy + 1] = (long) textBytes << Integer.SIZE | Integer.toUnsignedLong(code);
        if (vacantWord >>> LENGTH_SHIFT == 0) {
            texts = ByteArrays.grow(texts, textBytes + to - from);
            System.arraycopy(text, from, texts, textBytes, to - from);
            textBytes += to - from;
        }
        if (++size > slots.length / 5) {
            grow();
        }
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        shift--;
        for (int from = 0; from < old.length; from += 2) {
            if (old[from] != 0) {
                int at = home(old[from]);
                while (slots[at] != 0) {
                    at = (at + 2) & (slots.length - 1);
                }
                slots[at] = old[from];
                slots[at + 1] = old[from + 1];
            }
        }
    }
}
