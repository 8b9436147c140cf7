package dev.flinkps.internal.keys;

import java.util.function.IntUnaryOperator;

/** Loops over rows inside larger arrays. */
public final class Floats {
    private Floats() {}

    /** Copies rows {@code selected[0..count)} of {@code rows} into a new array. */
    public static float[] gather(float[] rows, int width, int[] selected, int count) {
        float[] result = new float[count * width];
        for (int i = 0; i < count; i++) {
            copy(rows, selected[i] * width, result, i * width, width);
        }
        return result;
    }

    /** The rows with one more column. */
    public static float[] withColumn(float[] rows, int width, IntUnaryOperator valueOfRow) {
        float[] result = new float[rows.length / width * (width + 1)];
        for (int row = 0; row < rows.length / width; row++) {
            copy(rows, row * width, result, row * (width + 1), width);
            result[row * (width + 1) + width] = (float) valueOfRow.applyAsInt(row);
        }
        return result;
    }

    /** The reverse of {@link #gather}. */
    public static void scatter(float[] packed, int width, int[] selected, float[] rows) {
        for (int i = 0; i < packed.length / width; i++) {
            copy(packed, i * width, rows, selected[i] * width, width);
        }
    }

    /** {@code System.arraycopy}, without its cost for the common rows of one or three floats. */
    private static void copy(float[] from, int fromOffset, float[] to, int toOffset, int length) {
        if (length == 1) {
            to[toOffset] = from[fromOffset];
        } else if (length == 3) {
            to[toOffset] = from[fromOffset];
            to[toOffset + 1] = from[fromOffset + 1];
            to[toOffset + 2] = from[fromOffset + 2];
        } else {
            System.arraycopy(from, fromOffset, to, toOffset, length);
        }
    }

    /** The first index in the range whose value is NaN or infinite, or -1. */
    public static int firstNonFinite(float[] values, int from, int to) {
        for (int i = from; i < to; i++) {
            if (!Float.isFinite(values[i])) {
                return i;
            }
        }
        return -1;
    }
}
