package dev.flinkps.ml.internal.events;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a row keeps: a decaying sum, or a list of last values. A rate has two.
 *
 * @param tag tells it from all others in stored rows, and changes with its definition
 * @param group the number of the group whose key it goes by
 * @param conditions what an event must pass
 * @param column that of the amount or of the last value, or null if each event adds 1
 * @param columnLabel the head whose label that column is, or -1
 * @param halvings how often a sum halves in a step
 * @param length of a list, and otherwise 0
 * @param steps for how many a list keeps a value
 */
record Tally(
        int tag,
        int group,
        List<Condition> conditions,
        @Nullable String column,
        int columnLabel,
        double halvings,
        int length,
        long steps) {
    /** Below these a sum has decayed away, and is 0. Amounts may be in any unit. */
    private static final double LEAST_COUNT = 1e-6;

    private static final double LEAST_AMOUNT = 1e-12;
    private static final double LN_2 = StrictMath.log(2);

    /** The head whose label it needs, or -1. */
    int label() {
        int label = columnLabel;
        for (Condition condition : conditions) {
            label = Math.max(label, condition.label());
        }
        return label;
    }

    double decayed(double sum, long passed) {
        double left = sum == 0 || halvings == 0 ? sum : sum * StrictMath.exp(-LN_2 * halvings * (double) passed);
        return Math.abs(left) < (column == null ? LEAST_COUNT : LEAST_AMOUNT) ? 0 : left;
    }
}
