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

    /** Adds to each of the first sums the product of the factors with its vector, in the order of {@link #dot}. */
    static void addColumns(float[] sums, int count, float[] factors, float[][] columns) {
        int c = 0;
        for (; c + 4 <= columns.length; c += 4) {
            addFour(
                    sums,
                    count,
                    factors[c],
                    columns[c],
                    factors[c + 1],
                    columns[c + 1],
                    factors[c + 2],
                    columns[c + 2],
                    factors[c + 3],
                    columns[c + 3]);
        }
        for (; c < columns.length; c++) {
            add(sums, count, factors[c], columns[c]);
        }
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

    /** Adds the rows whose numbers are at these places of the list. */
    public static void addRows(float[] sum, float[][] rows, int[] list, int from, int to) {
        int at = from;
        for (; at + 4 <= to; at += 4) {
            addAll(sum, rows[list[at]], rows[list[at + 1]], rows[list[at + 2]], rows[list[at + 3]]);
        }
        for (; at < to; at++) {
            add(sum, 1, rows[list[at]]);
        }
    }

    private static void addAll(float[] sum, float[] a, float[] b, float[] c, float[] d) {
        for (int i = 0; i < sum.length; i++) {
            sum[i] = sum[i] + a[i] + b[i] + c[i] + d[i];
        }
    }

    /** The sum of the squares of the values in a range. It keeps four sums, since each addition must wait for the one before. */
    public static float squares(float[] values, int from, int to) {
        float a = 0;
        float b = 0;
        float c = 0;
        float d = 0;
        int i = from;
        for (; i + 4 <= to; i += 4) {
            a = Math.fma(values[i], values[i], a);
            b = Math.fma(values[i + 1], values[i + 1], b);
            c = Math.fma(values[i + 2], values[i + 2], c);
            d = Math.fma(values[i + 3], values[i + 3], d);
        }
        for (; i < to; i++) {
            a = Math.fma(values[i], values[i], a);
        }
        return (a + b) + (c + d);
    }

    /** Sets the negative values among the first {@code count} to 0. */
    public static void rectify(float[] values, int count) {
        for (int i = 0; i < count; i++) {
            values[i] = (values[i] + Math.abs(values[i])) * 0.5f;
        }
    }

    /** Takes slopes back through {@link #rectify}, which gave the values. */
    public static void keepWherePositive(float[] slopes, float[] values, int count) {
        for (int i = 0; i < count; i++) {
            // 1 or 0, in a form that the JIT makes vector instructions of.
            slopes[i] *= values[i] / (values[i] + Float.MIN_NORMAL);
        }
    }

    public static float dot(float[] one, float[] other) {
        float sum = 0;
        for (int i = 0; i < one.length; i++) {
            sum = Math.fma(one[i], other[i], sum);
        }
        return sum;
    }

    /** Turns the logits in a range into shares that add up to 1. */
    public static void softmax(float[] values, int from, int to) {
        float largest = Float.NEGATIVE_INFINITY;
        for (int i = from; i < to; i++) {
            largest = Math.max(largest, values[i]);
        }
        float sum = 0;
        for (int i = from; i < to; i++) {
            // A share that is smaller still would be a subnormal number, which is slow.
            values[i] = (float) StrictMath.exp(Math.max(-30, values[i] - largest));
            sum += values[i];
        }
        for (int i = from; i < to; i++) {
            values[i] /= sum;
        }
    }

    /** Scales it to a length of 1, unless it is 0. Returns the length that it had. */
    public static float normalize(float[] vector) {
        float length = (float) Math.sqrt(dot(vector, vector));
        for (int i = 0; length > 0 && i < vector.length; i++) {
            vector[i] /= length;
        }
        return length;
    }

    /** The same arrays, and new ones if there are not so many. */
    public static float[][] atLeast(float[][] rows, int count, int width) {
        if (rows.length >= count) {
            return rows;
        }
        float[][] more = Arrays.copyOf(rows, count);
        for (int row = rows.length; row < count; row++) {
            more[row] = new float[width];
        }
        return more;
    }

    public static float[][] zeroed(float[][] rows, int count, int width) {
        float[][] enough = atLeast(rows, count, width);
        for (int row = 0; row < count; row++) {
            Arrays.fill(enough[row], 0);
        }
        return enough;
    }
}
