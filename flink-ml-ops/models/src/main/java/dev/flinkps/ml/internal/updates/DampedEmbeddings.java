package dev.flinkps.ml.internal.updates;

import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;

/**
 * {@link RowAdagrad} for rounds of any size, with its name and its slots. It takes the extra columns that {@link Damped} takes, so a
 * row's weight learns just as that of logistic regression does, and its embedding as the factors of a factorization machine do.
 *
 * @param weights how many come before the embedding, each with a pair of extra columns
 * @param embeddingRate 0 for rows without an embedding
 * @param floor is added to the root of the embedding's sum, so that an id that was seen once or twice takes short steps
 * @param largestStep of the embedding; see {@link Damped#leastInertia}
 */
public record DampedEmbeddings(
        int weights, double rate, double embeddingRate, double floor, double largestStep, double damping)
        implements UpdateFunction {
    private static final double WEIGHT_FLOOR = 1;

    @Override
    public void update(StoredRow row) {
        for (int c = 0; c < weights; c++) {
            step(row, c, c + 1, rate, WEIGHT_FLOOR, 0);
        }
        if (row.width() > weights) {
            step(row, weights, row.width(), embeddingRate, floor, Damped.leastInertia(row, weights, largestStep));
        }
    }

    private void step(StoredRow row, int from, int to, double itsRate, double itsFloor, double leastInertia) {
        int statistics = row.width() + from * Damped.STATISTICS;
        double all = (double) row.slot(from) + row.pushed(statistics);
        row.setSlot(from, (float) all);
        double step = 1
                / Math.max(leastInertia, (itsFloor + Math.sqrt(all)) / itsRate + damping * row.pushed(statistics + 1));
        for (int c = from; c < to; c++) {
            row.setValue(c, (float) (row.value(c) - step * row.pushed(c)));
        }
    }

    @Override
    public int slots(int width) {
        return Math.min(width, weights + 1);
    }

    @Override
    public int extraColumns() {
        return (weights + (embeddingRate > 0 ? 1 : 0)) * Damped.STATISTICS;
    }

    @Override
    public String name() {
        return "row adagrad";
    }
}
