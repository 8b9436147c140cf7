package dev.flinkps.ml.learn;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.util.ArrayList;
import java.util.List;

/** Sums of predictions and labels, by bands of the margin and then by windows in time, in one array that is also their stored form. */
final class RateSums {
    /** Each is half a unit of the margin wide, and the middle one starts at 0. */
    private static final int BANDS = 40;

    private static final int MOST_WINDOWS = 256;

    /** Of each band and each window: its count, and the sums of its predictions and of its labels. */
    private static final int FIELDS = 3;

    private final DoubleArrayList sums;

    /** Takes what {@link #stored} gave, or an empty array. */
    RateSums(double[] stored) {
        sums = new DoubleArrayList(stored);
        sums.size(Math.max(stored.length, BANDS * FIELDS));
    }

    double[] stored() {
        return sums.toDoubleArray();
    }

    /** All its examples must have labels. The last window fills up to the size of the first, so that all are equally smooth. It returns the means of these examples alone. */
    RateWindow addWindow(ScoredBatch batch, double negativeRate) {
        int first = BANDS * FIELDS;
        if (sums.size() <= first + FIELDS || sums.getDouble(sums.size() - FIELDS) >= sums.getDouble(first)) {
            if (sums.size() == first + MOST_WINDOWS * FIELDS) {
                halve(first);
            }
            sums.size(sums.size() + FIELDS);
        }
        double[] own = new double[FIELDS];
        for (int i = 0; i < batch.size(); i++) {
            // A negative that was kept stands for those that were left out.
            double weight = batch.label(i) > 0 ? 1 : 1 / negativeRate;
            add(own, 0, weight, batch, i);
            add(sums.elements(), sums.size() - FIELDS, weight, batch, i);
            if (!Float.isNaN(batch.margin(i))) {
                add(
                        sums.elements(),
                        FIELDS * (int) Math.max(0, Math.min(BANDS - 1, 2 * batch.margin(i) + BANDS / 2f)),
                        weight,
                        batch,
                        i);
            }
        }
        return new RateWindow(batch.size(), batch.size(), own[1] / own[0], own[2] / own[0]);
    }

    private void halve(int first) {
        for (int at = 0; at < MOST_WINDOWS / 2 * FIELDS; at++) {
            int from = first + at + at / FIELDS * FIELDS;
            sums.set(first + at, sums.getDouble(from) + sums.getDouble(from + FIELDS));
        }
        sums.size(first + MOST_WINDOWS / 2 * FIELDS);
    }

    private static void add(double[] all, int at, double weight, ScoredBatch batch, int example) {
        all[at] += weight;
        all[at + 1] += weight * batch.prediction(example);
        all[at + 2] += weight * batch.label(example);
    }

    List<RateWindow> bands() {
        return means(0, BANDS * FIELDS);
    }

    List<RateWindow> windows() {
        return means(BANDS * FIELDS, sums.size());
    }

    private List<RateWindow> means(int from, int to) {
        List<RateWindow> means = new ArrayList<>();
        long examples = 0;
        for (int at = from; at < to; at += FIELDS) {
            double count = sums.getDouble(at);
            examples += (long) count;
            if (count > 0) {
                means.add(new RateWindow(
                        examples, (long) count, sums.getDouble(at + 1) / count, sums.getDouble(at + 2) / count));
            }
        }
        return means;
    }
}
