package dev.flinkps.ml.learn;

import it.unimi.dsi.fastutil.floats.FloatArrayList;
import java.util.Arrays;

/** Loss, accuracy and exact AUC of scored examples. */
final class Quality {
    private final FloatArrayList positives = new FloatArrayList();
    private final FloatArrayList negatives = new FloatArrayList();
    private double loss;
    private double hits;
    private long count;

    /** The margin is NaN unless labels are 1 and 0, and the hit is NaN for a regression. */
    void add(float margin, float label, double itsLoss, float hit) {
        if (!Float.isNaN(margin)) {
            (label > 0 ? positives : negatives).add(margin);
        }
        loss += itsLoss;
        hits += hit;
        count++;
    }

    double loss() {
        return loss / (double) count;
    }

    double accuracy() {
        return hits / (double) count;
    }

    double auc() {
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
