package dev.flinkps.ml.internal.nets;

import dev.flinkps.ml.internal.vectors.Vectors;
import java.util.Arrays;

/**
 * Some values for each example of a chunk, with one array for each unit. The JIT's vector loops have a fixed cost of 16 steps, so they
 * pay over hundreds of examples, and hardly over the 64 units of a layer.
 */
final class UnitValues {
    /** So many rows of the result stay in the CPU's first cache while the inputs pass by. */
    private static final int TILE = 16;

    private final int units;
    private float[][] byUnit;
    private float[][] byExample = {};
    private int count;

    UnitValues(int units) {
        this.units = units;
        byUnit = new float[units][0];
    }

    int count() {
        return count;
    }

    /** Only the first {@link #count} values mean anything. */
    float[] unit(int unit) {
        return byUnit[unit];
    }

    /** Its values are then undefined. */
    UnitValues sized(int examples) {
        count = examples;
        byUnit = byUnit[0].length >= count ? byUnit : new float[units][count];
        return this;
    }

    UnitValues cleared(int examples) {
        sized(examples);
        for (float[] row : byUnit) {
            Arrays.fill(row, 0, count, 0);
        }
        return this;
    }

    UnitValues copying(float[][] examples, int howMany) {
        sized(howMany);
        transpose(examples, byUnit, count, units, false);
        return this;
    }

    void addTo(float[][] examples) {
        transpose(byUnit, examples, units, count, true);
    }

    /** A copy with one array for each example, which is valid until the next call. */
    float[][] examples() {
        byExample = Vectors.atLeast(byExample, count, units);
        transpose(byUnit, byExample, units, count, false);
        return byExample;
    }

    private static void transpose(float[][] from, float[][] to, int rows, int columns, boolean adds) {
        int row = 0;
        for (; row + 4 <= rows; row += 4) {
            transposeFour(from, to, row, columns, adds);
        }
        for (; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                to[column][row] = from[row][column] + (adds ? to[column][row] : 0);
            }
        }
    }

    private static void transposeFour(float[][] from, float[][] to, int row, int columns, boolean adds) {
        float[] a = from[row];
        float[] b = from[row + 1];
        float[] c = from[row + 2];
        float[] d = from[row + 3];
        for (int column = 0; column < columns; column++) {
            float[] target = to[column];
            target[row] = a[column] + (adds ? target[row] : 0);
            target[row + 1] = b[column] + (adds ? target[row + 1] : 0);
            target[row + 2] = c[column] + (adds ? target[row + 2] : 0);
            target[row + 3] = d[column] + (adds ? target[row + 3] : 0);
        }
    }

    /** Adds a matrix times the other values. The weight from its unit i to our unit o is at {@code start + o * ownStep + i * otherStep}. */
    void addProduct(float[] weights, int start, int ownStep, int otherStep, UnitValues other) {
        addProduct(weights, start, ownStep, otherStep, other, 0);
    }

    /** The same, without the other's first units. */
    void addProduct(float[] weights, int start, int ownStep, int otherStep, UnitValues other, int leftOut) {
        int[] live = other.liveUnits(leftOut);
        float[][] rows = other.byUnit;
        for (int first = 0; first < units; first += TILE) {
            int end = Math.min(units, first + TILE);
            int from = 0;
            for (; from + 4 <= live.length; from += 4) {
                addFour(first, end, weights, start, ownStep, otherStep, rows, live, from);
            }
            for (; from < live.length; from++) {
                for (int unit = first; unit < end; unit++) {
                    Vectors.add(
                            byUnit[unit],
                            count,
                            weights[start + unit * ownStep + live[from] * otherStep],
                            rows[live[from]]);
                }
            }
        }
    }

    /** How many of its first units are the same for all examples, as a user's are for the candidates. */
    int sharedUnits() {
        int unit = 0;
        // Comparing a range with itself, shifted by one, is a single call that uses vector instructions.
        while (count > 1 && unit < units && Arrays.equals(byUnit[unit], 0, count - 1, byUnit[unit], 1, count)) {
            unit++;
        }
        return unit;
    }

    /** Those that are not 0 for all examples. Many units of a trained net never get past their ReLU. */
    private int[] liveUnits(int first) {
        int[] live = new int[units];
        int found = 0;
        for (int unit = first; unit < units; unit++) {
            int example = 0;
            while (example < count && byUnit[unit][example] == 0) {
                example++;
            }
            live[found] = unit;
            found += example < count ? 1 : 0;
        }
        return Arrays.copyOf(live, found);
    }

    private void addFour(
            int first,
            int end,
            float[] weights,
            int start,
            int ownStep,
            int otherStep,
            float[][] rows,
            int[] live,
            int from) {
        int a = live[from];
        int b = live[from + 1];
        int c = live[from + 2];
        int d = live[from + 3];
        for (int unit = first, at = start + first * ownStep; unit < end; unit++, at += ownStep) {
            Vectors.addFour(
                    byUnit[unit],
                    count,
                    weights[at + a * otherStep],
                    rows[a],
                    weights[at + b * otherStep],
                    rows[b],
                    weights[at + c * otherStep],
                    rows[c],
                    weights[at + d * otherStep],
                    rows[d]);
        }
    }

    void add(UnitValues other) {
        for (int unit = 0; unit < units; unit++) {
            Vectors.add(byUnit[unit], count, 1, other.byUnit[unit]);
        }
    }

    /** Adds the products of the two, value by value. */
    void addProducts(UnitValues one, UnitValues other) {
        for (int unit = 0; unit < units; unit++) {
            addProducts(byUnit[unit], one.byUnit[unit], other.byUnit[unit], count);
        }
    }

    static void addProducts(float[] sum, float[] one, float[] other, int count) {
        for (int i = 0; i < count; i++) {
            sum[i] = Math.fma(one[i], other[i], sum[i]);
        }
    }
}
