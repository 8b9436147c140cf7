package dev.flinkps.ml.internal.parser;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.table.Keys;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** The features of a table without a schema, as release 0.1 had them: a cell is a number if it reads as one, and otherwise a category. */
final class UntypedEncoding {
    private static final Set<String> MISSING = Set.of("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-");
    private static final int LONGEST_WORD = 5;
    /** The bits of a float that are left out of a bin: all of the fraction, and all but three. So 1 and 8 bins an octave. */
    private static final int[] BIN_SHIFTS = {23, 20};

    final Target target;

    private final boolean bins;
    private final LongArrayList keys = new LongArrayList();
    private final FloatArrayList values = new FloatArrayList();

    UntypedEncoding(Format format) {
        target = new Target(format, UntypedEncoding::isMissing);
        bins = !format.hasRawNumbers();
    }

    static boolean isMissing(String text) {
        return text.length() <= LONGEST_WORD && MISSING.contains(text.toLowerCase(Locale.ROOT));
    }

    void clear() {
        keys.clear();
        values.clear();
        target.clear();
    }

    void addNumber(long column, double number) throws BadLine {
        float value = (float) number + 0f;
        if (!Float.isFinite(value)) {
            throw new BadLine(number + " does not fit a 32-bit float");
        }
        add(column, bins ? (float) Math.copySign(StrictMath.log1p(Math.abs(value)), value) : value);
        for (int i = 0; bins && i < BIN_SHIFTS.length; i++) {
            long bin = (long) (i + 1) << Integer.SIZE | Float.floatToIntBits(value) >>> BIN_SHIFTS[i];
            add(column + bin * 0x9e3779b97f4a7c15L, 1);
        }
    }

    void addText(long column, String text) {
        // Spreadsheets turn true into TRUE.
        boolean truth = text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false");
        add(Keys.extend(Keys.extend(column, "="), truth ? text.toLowerCase(Locale.ROOT) : text), 1);
    }

    private void add(long key, float value) {
        if (value != 0) {
            keys.add(key);
            values.add(value);
        }
    }

    boolean isEmpty() {
        return keys.isEmpty();
    }

    ParsedRecord build() throws BadLine {
        // In key order, so that the order of columns or fields cannot change a sum.
        int[] order = IntStream.range(0, keys.size()).toArray();
        IntArrays.stableSort(order, (a, b) -> Long.compare(keys.getLong(a), keys.getLong(b)));
        long[] sortedKeys = new long[order.length];
        float[] sortedValues = new float[order.length];
        for (int i = 0; i < order.length; i++) {
            sortedKeys[i] = keys.getLong(order[i]);
            sortedValues[i] = values.getFloat(order[i]);
        }
        return target.exampleOf(sortedKeys, sortedValues);
    }
}
