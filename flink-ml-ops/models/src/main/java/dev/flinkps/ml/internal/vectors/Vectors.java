package dev.flinkps.ml.internal.vectors;

import java.util.Arrays;

/** The arithmetic of nets, in loops that the JIT turns into vector instructions. Its order is fixed, so every CPU gives the same bits. */
public final class Vectors {
    private final int[] nonzero;

    /** For combinations of up to so many rows. */
    public Vectors(int mostRows) {
        nonzero = new int[mostRows + 1];
    }

    /** Adds each of the first {@code count} rows, times its factor, to the sum. After a ReLU half of the factors are 0, and cost nothing. Returns the sum of the factors. */
    public float addCombination(float[] sum, float[] factors, float[][] rows, int count) {
        int[] at = nonzero;
        int found = 0;
        for (int row = 0; row < count; row++) {
            at[found] = row;
            // Without a branch, which would be a coin toss.
            found += -(Float.floatToRawIntBits(factors[row]) & Integer.MAX_VALUE) >>> 31;
        }
        float total = 0;
        int i = 0;
        for (; i + 4 <= found; i += 4) {
            total += (factors[at[i]] + factors[at[i + 1]]) + (factors[at[i + 2]] + factors[at[i + 3]]);
            addFour(
                    sum,
                    sum.length,
                    factors[at[i]],
                    rows[at[i]],
                    factors[at[i + 1]],
                    rows[at[i + 1]],
                    factors[at[i + 2]],
                    rows[at[i + 2]],
                    factors[at[i + 3]],
                    rows[at[i + 3]]);
        }
        for (; i < found; i++) {
            total += factors[at[i]];
            add(sum, factors[at[i]], rows[at[i]]);
        }
        return total;
    }

    /** The JIT makes vector instructions of a loop up to about this size. */
    public static void addFour(
            float[] sum,
            int length,
            float a,
            float[] ofA,
            float b,
            float[] ofB,
            float c,
            float[] ofC,
            float d,
            float[] ofD) {
        for (int i = 0; i < length; i++) {
            sum[i] = Math.fma(d, ofD[i], Math.fma(c, ofC[i], Math.fma(b, ofB[i], Math.fma(a, ofA[i], sum[i]))));
        }
    }

    public static void add(float[] sum, float factor, float[] row) {
        add(sum, sum.length, factor, row);
    }

    public static void add(float[] sum, int length, float factor, float[] row) {
        for (int i = 0; i < length; i++) {
            sum[i] = Math.fma(factor, row[i], sum[i]);
        }
    }

    public static float dot(float[] one, float[] other) {
        float sum = 0;
        for (int i = 0; i < one.length; i++) {
            sum = Math.fma(one[i], other[i], sum);
        }
        return sum;
    }

    /** Scales it to a length of 1, unless it is 0. Returns the length that it had. */
    public static float normalize(float[] vector) {
        float length = (float) Math.sqrt(dot(vector, vector));
        for (int i = 0; length > 0 && i < vector.length; i++) {
            vector[i] /= length;
        }
        return length;
    }

    /** The same arrays if there are so many, and otherwise new ones. */
    public static float[][] atLeast(float[][] rows, int count, int width) {
        return rows.length >= count ? rows : new float[count][width];
    }

    public static float[][] zeroed(float[][] rows, int count, int width) {
        float[][] enough = atLeast(rows, count, width);
        for (int row = 0; row < count; row++) {
            Arrays.fill(enough[row], 0);
        }
        return enough;
    }
}
