package dev.flinkps.kv;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.check.Check;
import java.io.Serializable;
import java.util.Arrays;

/** Computes on the server that holds a row, so that only the result travels. */
@FunctionalInterface
public interface PullFunction extends Serializable {
    /**
     * Returns any number of floats for one row.
     *
     * @param key the row's key. For a block of a tensor, the place of its first value in the flattened tensor
     * @param values a copy of the row's values
     * @param argument what the worker passed, which must not be changed
     */
    float[] compute(long key, float[] values, float[] argument);

    /** The sum of the squared values. Over a tensor's blocks, these add up to its squared norm. */
    static PullFunction squaredNorm() {
        return (key, values, argument) -> new float[] {dotProduct(values, values, 0)};
    }

    /** The dot product of each row with the argument. */
    static PullFunction dot() {
        return (key, values, argument) -> new float[] {dotProduct(values, argument, 0)};
    }

    /** For a tensor: each block's part of the dot product with an argument of the tensor's size. */
    static PullFunction partialDot() {
        return (key, values, argument) -> new float[] {dotProduct(values, argument, key)};
    }

    /** The columns from {@code from} up to {@code to}, exclusive. */
    static PullFunction columns(int from, int to) {
        Check.that(0 <= from && from < to, "there are no columns from " + from + " up to " + to);
        return (key, values, argument) -> copyOfColumns(values, from, to);
    }

    private static float dotProduct(float[] row, float[] other, long offset) {
        if (offset < 0 || offset > other.length - row.length) {
            throw new BadInputException("The argument of a dot product has " + other.length + " values, but values "
                    + offset + " to " + (offset + row.length - 1) + " are needed.");
        }
        double sum = 0;
        for (int c = 0; c < row.length; c++) {
            sum += (double) row[c] * other[(int) offset + c];
        }
        return (float) sum;
    }

    private static float[] copyOfColumns(float[] row, int from, int to) {
        if (to > row.length) {
            throw new BadInputException("A row of width " + row.length + " has no column " + (to - 1) + ".");
        }
        return Arrays.copyOfRange(row, from, to);
    }
}
