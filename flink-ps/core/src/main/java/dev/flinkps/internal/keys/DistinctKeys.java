package dev.flinkps.internal.keys;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/** Gives the keys of one batch or round their rows, from 0, with one row for each distinct key. */
public final class DistinctKeys {
    private static final int GROUP = 512;

    private final KeyNumbers numbers = new KeyNumbers();
    private final KeyRanks ranks = new KeyRanks();

    /** The row of each position. While all keys are small, it holds them instead, to be ranked at the end. */
    private int[] rowAt = {};

    private int positions;
    private long usedBits;
    private long[] rankedKeys = {};

    /** How many keys were ranked, or -1 if they were numbered. */
    private int ranked = -1;

    private boolean numbering;

    /** The keys of the last positions. Examples bring a few at a time, and numbering is faster in long loops. */
    private final long[] waiting = new long[GROUP];

    private int waitingCount;

    public void clear() {
        if (numbers.size() > 0) {
            numbers.clear();
        }
        positions = 0;
        usedBits = 0;
        ranked = -1;
        numbering = false;
        waitingCount = 0;
    }

    public void add(long[] keys) {
        rowAt = IntArrays.grow(rowAt, Math.addExact(positions, keys.length));
        if (!numbering) {
            long bits = usedBits;
            for (int i = 0; i < keys.length; i++) {
                rowAt[positions + i] = (int) keys[i];
                bits |= keys[i];
            }
            usedBits = bits;
            if (!KeyRanks.suits(bits, Integer.MAX_VALUE)) {
                startNumbering();
            }
        }
        if (numbering) {
            if (keys.length > GROUP - waitingCount) {
                numberWaiting();
            }
            if (keys.length > GROUP) {
                numbers.addAll(keys, keys.length, rowAt, positions);
            } else {
                System.arraycopy(keys, 0, waiting, waitingCount, keys.length);
                waitingCount += keys.length;
            }
        }
        positions += keys.length;
    }

    private void numberWaiting() {
        numbers.addAll(waiting, waitingCount, rowAt, positions - waitingCount);
        waitingCount = 0;
    }

    private void startNumbering() {
        numbering = true;
        numbers.addAll(Arrays.stream(rowAt, 0, positions).asLongStream().toArray(), positions, rowAt, 0);
    }

    /** Ends the adding. Only then do positions have their rows. */
    public void close() {
        if (numbering) {
            numberWaiting();
            return;
        }
        if (KeyRanks.suits(usedBits, positions)) {
            ranked = ranks.rank(rowAt, positions, usedBits);
            rankedKeys = LongArrays.grow(rankedKeys, ranked);
            ranks.list(rankedKeys);
        } else {
            startNumbering();
        }
    }

    /** The row of any key, which is a new one if the key was not added. */
    public int rowOf(long key) {
        if (ranked >= 0) {
            numbers.addAll(rankedKeys, ranked, new int[ranked], 0);
            ranked = -1;
        }
        int[] row = new int[1];
        numbers.addAll(new long[] {key}, 1, row, 0);
        return row[0];
    }

    public int rowAt(int position) {
        return rowAt[position];
    }

    public int positions() {
        return positions;
    }

    /** The number of rows. */
    public int size() {
        return ranked >= 0 ? ranked : numbers.size();
    }

    /** The keys by row. The array is valid until a row is added. */
    public long[] keys() {
        return ranked >= 0 ? rankedKeys : numbers.keys();
    }
}
