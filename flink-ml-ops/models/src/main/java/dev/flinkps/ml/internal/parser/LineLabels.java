package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.POSITIVE;

import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the label that starts a line of LIBSVM, libffm or Vowpal Wabbit, by a format's classes or its positive label. */
final class LineLabels {
    private final LabelCheck labels;
    private final String ifMissing;
    private final @Nullable ClassNames classes;
    private final @Nullable String positive;
    /** NaN if the positive label is a word. */
    private final float positiveNumber;

    private @Nullable Object firstNegative;

    LineLabels(Format format, String ifMissing) {
        this.ifMissing = ifMissing;
        labels = format.labelCheck();
        classes = ClassNames.of(format);
        positive = format.find(POSITIVE).map(Cells::trim).orElse(null);
        positiveNumber = positive == null ? Float.NaN : (float) Numbers.plain(positive);
    }

    float missing() throws BadLine {
        return labels.checked(Float.NaN, ifMissing);
    }

    float of(float number) throws BadLine {
        float label = classes != null
                ? classes.numberOf("", number)
                : positive == null ? number : number == positiveNumber ? 1 : negative(number);
        return labels.checked(label, ifMissing);
    }

    private float negative(Object label) {
        if (firstNegative == null) {
            firstNegative = label;
        } else if (!firstNegative.equals(label)) {
            labels.noteSeveralNegatives();
        }
        return 0;
    }

    /** A word is a label only where the settings have words. Among numbers it is more likely damage. */
    float of(String field) throws BadLine {
        if (!Numbers.PLAIN.matcher(field).matches()) {
            if (classes != null && classes.takes(field)) {
                return labels.checked(classes.numberOf(field, Double.NaN), ifMissing);
            }
            if (classes == null && positive != null && Float.isNaN(positiveNumber)) {
                return field.equalsIgnoreCase(positive)
                        ? labels.checked(1, ifMissing)
                        : Names.isMissing(field)
                                ? missing()
                                : labels.checked(negative(field.toLowerCase(Locale.ROOT)), ifMissing);
            }
        }
        return of(LineNumbers.spelled(field, "the label " + BadLine.quoted(field)));
    }
}
