package dev.flinkps.ml.linear;

import it.unimi.dsi.fastutil.floats.FloatArrayList;
import java.util.Arrays;

/** Log loss, accuracy and exact AUC of scored examples. It keeps four bytes for each. */
public final class BinaryScores {
    private final FloatArrayList positives = new FloatArrayList();
    private final FloatArrayList negatives = new FloatArrayList();
    private double loss;
    private long correct;

    /** Adds an example with these log odds of being positive. */
    public void add(double margin, boolean positive) {
        (positive ? positives : negatives).add((float) margin);
        loss += LogLoss.of(margin, positive);
        correct += (margin > 0) == positive ? 1 : 0;
    }

    public long count() {
        return (long) positives.size() + negatives.size();
    }

    public double logLoss() {
        return loss / count();
    }

    public double accuracy() {
        return (double) correct / count();
    }

    /** The chance that a positive outscores a negative, with ties as half. NaN unless both classes are there. */
    public double auc() {
        Arrays.sort(positives.elements(), 0, positives.size());
        Arrays.sort(negatives.elements(), 0, negatives.size());
        double wins = 0;
        int below = 0;
        int notAbove = 0;
        for (int i = 0; i < positives.size(); i++) {
            while (below < negatives.size() && negatives.getFloat(below) < positives.getFloat(i)) {
                below++;
            }
            while (notAbove < negatives.size() && negatives.getFloat(notAbove) <= positives.getFloat(i)) {
                notAbove++;
            }
            wins += ((double) below + notAbove) / 2;
        }
        return wins / positives.size() / negatives.size();
    }
}
