package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.POSITIVE;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.ml.internal.cells.CodedRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Gathers the label, the weight and the id of one record of a table. */
public final class Target {
    private static final int MAX_ID_CHARS = 1024;

    private final ParsedRecord parsed = new ParsedRecord();
    private final Format format;
    private final Predicate<String> isMissing;
    private final @Nullable ClassNames classes;
    private final @Nullable String positive;
    private final double positiveNumber;
    private final boolean needsWeights;
    private final LabelCheck check;
    private @Nullable String firstNegative;
    private float weight;
    private float label;
    private String id = "";

    public Target(Format format, Predicate<String> isMissing) {
        this.format = format;
        this.isMissing = isMissing;
        classes = ClassNames.of(format);
        positive = format.find(POSITIVE).orElse(null);
        positiveNumber = positive == null ? Double.NaN : Numbers.plain(positive);
        needsWeights = format.needsWeights();
        check = format.labelCheck();
    }

    public void clear() {
        label = Float.NaN;
        weight = Float.NaN;
        id = "";
    }

    void setId(String text) throws BadLine {
        if (text.length() > MAX_ID_CHARS) {
            throw new BadLine("the id is longer than the limit of " + MAX_ID_CHARS + " characters");
        }
        id = text;
    }

    /** Whether a number stands for itself, so that its text is not needed. */
    boolean takesAnyNumber() {
        return classes == null && positive == null;
    }

    public void setLabel(double number) {
        label = (float) number;
    }

    public void setLabel(String text, char decimalMark) throws BadLine {
        setLabel(text, Numbers.parse(text, decimalMark));
    }

    /** Takes the label's text, and its value if it is a number or else NaN. */
    public void setLabel(String text, double number) throws BadLine {
        if (classes != null) {
            label = isMissing.test(text) && !classes.takes(text) ? Float.NaN : classes.numberOf(text, number);
        } else if (text.equalsIgnoreCase(positive) || positiveNumber == number) {
            label = 1;
        } else if (positive != null && !isMissing.test(text)) {
            label = 0;
            noteNegative(Double.isNaN(number) ? text : String.valueOf(number));
        } else if (!isMissing.test(text)) {
            label = Double.isNaN(number) ? labelOfWord(text) : (float) number;
        }
    }

    private void noteNegative(String name) {
        if (firstNegative == null) {
            firstNegative = name;
        } else if (!firstNegative.equalsIgnoreCase(name)) {
            check.noteSeveralNegatives();
        }
    }

    void setWeight(String text, char decimalMark) throws BadLine {
        setWeight(text, Numbers.parse(text, decimalMark));
    }

    void setWeight(String text, double number) throws BadLine {
        boolean counts = !Float.isNaN(label) && !format.isOnlyScored();
        if (Double.isNaN(number) && (!isMissing.test(text) || (counts && text.equalsIgnoreCase("nan")))) {
            throw new BadLine("the weight " + BadLine.quoted(text) + " is not a number");
        }
        weight = LabelRule.checkedWeight((float) number);
    }

    private float labelOfWord(String word) throws BadLine {
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "true", "yes" -> 1;
            case "false", "no" -> 0;
            default -> {
                if (format.isOnlyScored()) {
                    yield Float.NaN;
                }
                if (format.labels().orNone() == LabelRule.NUMBER_OR_NONE) {
                    throw new BadLine("the label " + BadLine.quoted(word) + " is not a number");
                }
                throw new BadLine("the label " + BadLine.quoted(word)
                        + " is not 1, 0, true, false, yes or no; name the positive class with the setting `positive`");
            }
        };
    }

    /** The label, once the whole record has been read. NaN for none. */
    public float checkedLabel() throws BadLine {
        if (Float.isNaN(weight) && !Float.isNaN(label) && needsWeights) {
            throw new BadLine("the record has no weight "
                    + BadLine.quoted(format.find(WEIGHT).orElse("")));
        }
        return check.checked(label, "the record has no label");
    }

    ParsedRecord exampleOf(CodedRow features) throws BadLine {
        return parsed.set(checkedLabel(), null, features, LabelRule.checkedWeight(weight), id);
    }

    ParsedRecord exampleOf(long[] keys, float[] values) throws BadLine {
        return parsed.set(checkedLabel(), keys, values, ParsedRecord.NO_FIELDS, LabelRule.checkedWeight(weight), id);
    }
}
