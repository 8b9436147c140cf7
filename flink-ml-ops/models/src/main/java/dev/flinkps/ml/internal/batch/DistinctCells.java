package dev.flinkps.ml.internal.batch;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/** The dictionaries of a batch's columns, one after the other. A cell's place among them all is its code. */
final class DistinctCells {
    int[] fields = new int[64];

    /** A cell's features lie from its start to that of the next. */
    int[] starts = new int[fields.length + 1];

    long[] keys = new long[64];
    float[] values = new float[64];
    int size;

    /** Whether these features are one key with the value 1. */
    static boolean isKey(float[] values, int from, int to) {
        return to == from + 1 && values[from] == 1;
    }

    /**
     * What tells a cell from the others of its column: its key if it {@link #isKey is} one, and otherwise a hash of 64 bits. Two cells are thus as
     * likely to be mistaken for each other as two names are to get one key, but only within a batch.
     */
    static long identityOf(long[] keys, float[] values, int from, int to) {
        if (isKey(values, from, to)) {
            return keys[from];
        }
        long sum = 0;
        for (int at = from; at < to; at++) {
            long place = (long) (at - from + 1) << Integer.SIZE
                    | Integer.toUnsignedLong(Float.floatToRawIntBits(values[at]));
            long salted = keys[at] + place * 0x9e3779b97f4a7c15L;
            // Both halves of a wide product, in which each bit of the factors counts.
            long other = Long.rotateLeft(salted, 29) ^ 0xbf58476d1ce4e5b9L;
            sum += (salted * other) ^ Math.multiplyHigh(salted, other);
        }
        return sum;
    }

    int add(int field, long key) {
        int start = open(field, 1);
        keys[start] = key;
        values[start] = 1;
        return size++;
    }

    int add(int field, long[] itsKeys, float[] itsValues, int from, int to) {
        int start = open(field, to - from);
        System.arraycopy(itsKeys, from, keys, start, to - from);
        System.arraycopy(itsValues, from, values, start, to - from);
        return size++;
    }

    /** Makes room for the next cell, and returns its start. */
    private int open(int field, int features) {
        int end = Math.addExact(starts[size], features);
        if (size == fields.length) {
            fields = IntArrays.grow(fields, size + 1);
            starts = Arrays.copyOf(starts, fields.length + 1);
        }
        if (end > keys.length) {
            keys = LongArrays.grow(keys, end);
            values = Arrays.copyOf(values, keys.length);
        }
        fields[size] = field;
        starts[size + 1] = end;
        return starts[size];
    }
}
