package dev.flinkps.kv;

import dev.flinkps.data.BadInputException;
import java.util.Arrays;

/** The arithmetic of the built-in pull functions. */
final class RowMath {
    private RowMath() {}

    static float dot(float[] row, float[] other, long offset) {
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

    static float[] columns(float[] row, int from, int to) {
        if (to > row.length) {
            throw new BadInputException("A row of width " + row.length + " has no column " + (to - 1) + ".");
        }
        return Arrays.copyOfRange(row, from, to);
    }
}
