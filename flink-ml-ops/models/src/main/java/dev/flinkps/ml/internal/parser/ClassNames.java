package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Numbers the labels of a format that has classes, from 0. Case does not count, nor how a number is spelled. */
public final class ClassNames {
    public static final int MAX_CLASSES = 1000;

    private final Map<String, Integer> numbers = new HashMap<>();
    private final Format format;

    private ClassNames(Format format) {
        this.format = format;
        for (String name : format.classes()) {
            if (name.isEmpty()
                    || numbers.putIfAbsent(
                                    canonical(name, Numbers.plain(name)).toLowerCase(Locale.ROOT), numbers.size())
                            != null) {
                throw new BadInputException("The class " + BadLine.quoted(name) + " is empty, or listed twice.");
            }
        }
    }

    /** Null for a format whose labels are read as they are. */
    static @Nullable ClassNames of(Format format) {
        return format.has(CLASSES) || format.labelListener != null ? new ClassNames(format) : null;
    }

    static String canonical(String text, double number) {
        if (Double.isNaN(number)) {
            return text;
        }
        return number == Math.rint(number) && Math.abs(number) < 0x1p53
                ? String.valueOf((long) number)
                : String.valueOf((float) number);
    }

    /** Whether a word that could also stand for a missing label is a class. Unless it is listed, only "none" is. */
    boolean takes(String word) {
        return numbers.containsKey(word.toLowerCase(Locale.ROOT))
                || (format.labelListener != null && word.equalsIgnoreCase("none"));
    }

    /** Takes the label's text, and its value if it is a number or else NaN. */
    float numberOf(String text, double number) throws BadLine {
        String name = canonical(text, number);
        if (format.labelListener != null) {
            format.labelListener.accept(name);
            return 0;
        }
        Integer found = numbers.get(name.toLowerCase(Locale.ROOT));
        if (found == null && !format.isOnlyScored()) {
            throw new BadLine("the label " + BadLine.quoted(name) + " is not one of the classes "
                    + BadLine.quoted(String.join(",", format.classes())));
        }
        return found == null ? Float.NaN : (float) found;
    }
}
