package dev.flinkps.ml.internal.events;

import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.spec.FeatureSpec;

/**
 * Tests one column of an event.
 *
 * @param label the head whose label that column is, or -1
 * @param number what the value is as a number, or NaN
 */
record Condition(String column, int label, String comparison, String value, double number) {
    static Condition of(FeatureSpec.Condition given, int label) {
        double number = Numbers.plain(given.value());
        return new Condition(
                given.column(),
                label,
                given.comparison(),
                given.value(),
                Double.isNaN(number) ? truthOf(given.value()) : number);
    }

    /** 1 or 0 for a word such as yes or false, and otherwise NaN. */
    static double truthOf(String word) {
        return word.length() < 2 || Names.truthOf(word) < 0 ? Double.NaN : Names.truthOf(word);
    }

    boolean comparesTexts() {
        return !comparison.isEmpty() && Double.isNaN(number);
    }

    boolean comparesSizes() {
        return comparison.startsWith("<") || comparison.startsWith(">");
    }

    boolean holdsForText(String cell) {
        return cell.equals(value) == comparison.equals("=");
    }

    /** NaN stands for a cell that is no number. */
    boolean holdsFor(double cell) {
        return switch (comparison) {
            case "" -> cell > 0;
            case "=" -> cell == number;
            case "!=" -> cell != number;
            case "<" -> cell < number;
            case "<=" -> cell <= number;
            case ">" -> cell > number;
            default -> cell >= number;
        };
    }
}
