package dev.flinkps.ml.learn;

import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * The quality of the scores over a run of labelled examples.
 *
 * @param examples labelled ones from the start of training to the window's end
 * @param endMillis when it ended, since 1970
 * @param auc NaN if it has only one class
 */
public record ScoreWindow(long examples, long endMillis, int size, double loss, double auc, double accuracy) {
    private static final int FIELDS = 6;

    /** The means over this window and the next. */
    ScoreWindow then(ScoreWindow next) {
        double share = (double) next.size / ((double) size + next.size);
        DoubleBinaryOperator mix = (a, b) -> Double.isNaN(a) ? b : Double.isNaN(b) ? a : a + share * (b - a);
        return new ScoreWindow(
                next.examples,
                next.endMillis,
                (int) Math.min(Integer.MAX_VALUE, (long) size + next.size),
                mix.applyAsDouble(loss, next.loss),
                mix.applyAsDouble(auc, next.auc),
                mix.applyAsDouble(accuracy, next.accuracy));
    }

    static double[] flatten(List<ScoreWindow> windows) {
        return windows.stream()
                .flatMapToDouble(w ->
                        DoubleStream.of((double) w.examples, (double) w.endMillis, w.size, w.loss, w.auc, w.accuracy))
                .toArray();
    }

    static List<ScoreWindow> unflatten(double[] all) {
        return IntStream.iterate(0, at -> at < all.length, at -> at + FIELDS)
                .mapToObj(at -> new ScoreWindow(
                        (long) all[at], (long) all[at + 1], (int) all[at + 2], all[at + 3], all[at + 4], all[at + 5]))
                .toList();
    }
}
