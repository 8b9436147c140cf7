package dev.flinkps.ml.internal.quality;

import it.unimi.dsi.fastutil.floats.FloatArrayList;
import java.util.Arrays;

/** Loss, accuracy and exact AUC of scored examples. */
public final class Quality {
    private final FloatArrayList positives = new FloatArrayList();
    private final FloatArrayList negatives = new FloatArrayList();
    private double loss;
    private double hits;
    private long count;

    /** The margin is NaN unless labels are 1 and 0, and the hit is NaN for a regression. */
    public void add(float margin, float label, double itsLoss, float hit) {
        if (!Float.isNaN(margin)) {
            (label > 0 ? positives : negatives).add(margin);
        }
        loss += itsLoss;
        hits += hit;
        count++;
    }

    public double loss() {
        return loss / (double) count;
    }

    public double accuracy() {
        return hits / (double) count;
    }

    public double auc() {
        Arrays.sort(positives.elements(), 0, positives.size());
        Arrays.sort(negatives.elements(), 0, negatives.size());
        Auc auc = new Auc();
        for (int p = 0, n = 0; p < positives.size() || n < negatives.size(); ) {
            boolean positive =
                    n == negatives.size() || (p < positives.size() && positives.getFloat(p) < negatives.getFloat(n));
            auc.add(positive ? positives.getFloat(p++) : negatives.getFloat(n++), positive, 1);
        }
        return auc.value();
    }
}
