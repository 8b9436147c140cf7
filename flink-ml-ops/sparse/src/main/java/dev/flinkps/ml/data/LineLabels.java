package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the label that starts a line of LIBSVM, libffm or Vowpal Wabbit, by a format's classes or its positive label. */
final class LineLabels {
    private static final Set<String> NO_LABEL = Set.of("na", "n/a", "nan", "null", "?", "-");

    private final Labels labels;
    private final String ifMissing;
    private final @Nullable ClassNames classes;
    private final @Nullable String positive;
    /** NaN if the positive label is a word. */
    private final float positiveNumber;

    LineLabels(RecordFormat format, String ifMissing) {
        this.ifMissing = ifMissing;
        labels = format.labels();
        classes = ClassNames.of(format);
        positive = format.get("positive").map(Cells::trim).orElse(null);
        positiveNumber = positive == null ? Float.NaN : (float) Numbers.plain(positive);
    }

    float missing() throws BadLine {
        return labels.checked(Float.NaN, ifMissing);
    }

    float of(float number) throws BadLine {
        float label = classes != null
                ? classes.numberOf("", number)
                : positive == null ? number : number == positiveNumber ? 1 : 0;
        return labels.checked(label, ifMissing);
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
                        : NO_LABEL.contains(field.toLowerCase(Locale.ROOT)) ? missing() : labels.checked(0, ifMissing);
            }
        }
        return of(LineNumbers.spelled(field, "the label " + BadLine.quoted(field)));
    }
}
