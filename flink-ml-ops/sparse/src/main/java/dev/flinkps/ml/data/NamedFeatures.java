package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.table.Keys;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gathers one example from named numbers and texts. */
final class NamedFeatures {
    static final List<String> USUAL_LABELS = List.of("label", "class", "target", "y", "click");

    private static final Set<String> MISSING = Set.of("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-");
    private static final int LONGEST_WORD = 5;
    private static final int MAX_ID_CHARS = 1024;
    /** The bits of a float that are left out of a bin: all of the fraction, and all but three. So 1 and 8 bins an octave. */
    private static final int[] BIN_SHIFTS = {23, 20};

    private final RecordFormat format;
    private final boolean bins;
    private final LongArrayList keys = new LongArrayList();
    private final FloatArrayList values = new FloatArrayList();
    private final @Nullable ClassNames classes;
    private float weight;
    private float label;
    private @Nullable String id;

    NamedFeatures(RecordFormat format) {
        this.format = format;
        classes = ClassNames.of(format);
        bins = format.get("numbers").orElse("bins").equals("bins");
    }

    static boolean isMissing(String text) {
        return text.length() <= LONGEST_WORD && MISSING.contains(text.toLowerCase(Locale.ROOT));
    }

    void clear() {
        keys.clear();
        values.clear();
        label = Float.NaN;
        weight = Float.NaN;
        id = null;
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

    void setId(String text) throws BadLine {
        if (text.length() > MAX_ID_CHARS) {
            throw new BadLine("the id is longer than the limit of " + MAX_ID_CHARS + " characters");
        }
        id = text.isEmpty() ? null : text;
    }

    /** Takes the label's text, and its value if it is a number or else NaN. */
    void setLabel(String text, double number) throws BadLine {
        if (classes != null) {
            label = isMissing(text) && !classes.takes(text) ? Float.NaN : classes.numberOf(text, number);
            return;
        }
        Optional<String> positive = format.get("positive");
        if (positive.isPresent()
                && (positive.get().equalsIgnoreCase(text) || Numbers.plain(positive.get()) == number)) {
            label = 1;
        } else if (!isMissing(text)) {
            label = positive.isPresent() ? 0 : Double.isNaN(number) ? labelOfWord(text) : (float) number;
        }
    }

    void setWeight(String text, double number) throws BadLine {
        if (Double.isNaN(number) && !isMissing(text)) {
            throw new BadLine("the weight " + BadLine.quoted(text) + " is not a number");
        }
        weight = Labels.checkedWeight((float) number);
    }

    private float labelOfWord(String word) throws BadLine {
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "true", "yes" -> 1;
            case "false", "no" -> 0;
            default -> {
                if (format.labels() == Labels.OPTIONAL) {
                    yield Float.NaN;
                }
                if (format.labels().orNone() == Labels.NUMBER_OR_NONE) {
                    throw new BadLine("the label " + BadLine.quoted(word) + " is not a number");
                }
                throw new BadLine("the label " + BadLine.quoted(word)
                        + " is not 1, 0, true, false, yes or no; name the positive class with --positive");
            }
        };
    }

    SparseExample build() throws BadLine {
        if (Float.isNaN(weight) && !Float.isNaN(label) && format.needsWeights()) {
            throw new BadLine("the record has no weight "
                    + BadLine.quoted(format.get("weight").orElse("")));
        }
        // In key order, so that the order of columns or fields cannot change a sum.
        int[] order = IntStream.range(0, keys.size()).toArray();
        IntArrays.stableSort(order, (a, b) -> Long.compare(keys.getLong(a), keys.getLong(b)));
        long[] sortedKeys = new long[order.length];
        float[] sortedValues = new float[order.length];
        for (int i = 0; i < order.length; i++) {
            sortedKeys[i] = keys.getLong(order[i]);
            sortedValues[i] = values.getFloat(order[i]);
        }
        SparseExample example = new SparseExample(
                        format.labels().checked(label, "the record has no label"), sortedKeys, sortedValues)
                .withWeight(Labels.checkedWeight(weight));
        return id == null ? example : example.withId(id);
    }
}
