package dev.flinkps.ml.internal.quality;

/** The chance that a positive outscores a negative, with ties as half. It takes examples from the lowest score to the highest. */
public final class Auc {
    private double wins;
    private double positives;
    private double negatives;

    /** The latest score, and the weights of its negatives and its positives. */
    private float score = Float.NaN;

    private double tiedNegatives;
    private double tiedPositives;

    public void add(float next, boolean positive, double weight) {
        if (next != score) {
            wins += tiedWins();
            negatives += tiedNegatives;
            tiedNegatives = 0;
            tiedPositives = 0;
            score = next;
        }
        tiedNegatives += positive ? 0 : weight;
        tiedPositives += positive ? weight : 0;
        positives += positive ? weight : 0;
    }

    private double tiedWins() {
        return tiedPositives * (negatives + tiedNegatives / 2);
    }

    /** NaN without both classes. */
    public double value() {
        return (wins + tiedWins()) / (positives * (negatives + tiedNegatives));
    }
}
