package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.cells.Features;
import dev.flinkps.ml.internal.text.BadLine;

/** The features of a number's size: its octave, the eighth of an octave that it is in, and its standardized logarithm. */
final class Amounts {
    private static final int OCTAVE_SHIFT = 23;
    private static final int EIGHTH_SHIFT = 20;

    /** Below this, an eighth of an octave holds so few whole numbers that their names tell as much. */
    private static final float FIRST_WHOLE_WITH_EIGHTHS = 32;

    private static final double MOST_DEVIATIONS = 3;

    private Amounts() {}

    /** About sign(x)·log2(1 + |x|): exact at powers of two, and straight between them, which needs only the number's bits. */
    static double logarithm(double number) {
        long above = Double.doubleToRawLongBits(1 + Math.abs(number)) - Double.doubleToRawLongBits(1);
        return Math.copySign((double) above * 0x1p-52, number);
    }

    static float asFloat(double number) throws BadLine {
        float value = (float) number + 0f;
        if (!Float.isFinite(value)) {
            throw new BadLine(number + " does not fit a 32-bit float");
        }
        return value;
    }

    static void add(Features features, long key, Column column, double number) throws BadLine {
        float value = asFloat(number);
        addBin(features, key, value, OCTAVE_SHIFT, 1);
        addBin(features, key, value, EIGHTH_SHIFT, 1);
        addLogarithm(features, key, column, number);
    }

    /** For a whole number whose name is a feature already. */
    static void addBesideName(Features features, long key, Column column, double number) throws BadLine {
        float value = asFloat(number);
        addBin(features, key, value, OCTAVE_SHIFT, oneIfAtLeast(value, 2));
        addBin(features, key, value, EIGHTH_SHIFT, oneIfAtLeast(value, FIRST_WHOLE_WITH_EIGHTHS));
        addLogarithm(features, key, column, number);
    }

    /** Of the value's size. Floats without a sign are in the order of their bits. */
    private static int oneIfAtLeast(float value, float least) {
        return (Float.floatToRawIntBits(least) - 1 - (Float.floatToRawIntBits(value) & Integer.MAX_VALUE)) >>> 31;
    }

    private static void addBin(Features features, long key, float value, int shift, int count) throws BadLine {
        features.addIf(bin(key, value, shift), count);
        if (features.named) {
            features.name(rangeOf(value, shift));
        }
    }

    private static String rangeOf(float value, int shift) {
        int bits = Float.floatToRawIntBits(value) >>> shift << shift;
        String near = String.valueOf(Float.intBitsToFloat(bits)).replaceFirst("\\.0$", "");
        String far = String.valueOf(Float.intBitsToFloat(bits + (1 << shift))).replaceFirst("\\.0$", "");
        return value == 0 ? " is 0" : value > 0 ? " in [" + near + ", " + far + ")" : " in (" + far + ", " + near + "]";
    }

    private static long bin(long key, float value, int shift) {
        return key + ((long) shift << Integer.SIZE | Float.floatToRawIntBits(value) >>> shift) * 0x9e3779b97f4a7c15L;
    }

    private static void addLogarithm(Features features, long key, Column column, double number) throws BadLine {
        if (column.spread() > 0) {
            double deviations = (logarithm(number) - column.center()) / column.spread();
            features.add(key, (float) Math.max(-MOST_DEVIATIONS, Math.min(MOST_DEVIATIONS, deviations)));
            if (features.named) {
                features.name("");
            }
        }
    }
}
