package dev.flinkps.ml.internal.updates;

import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.Rows;
import java.util.SplittableRandom;

/**
 * Runs an optimizer as if each feature, and the labels of its batches, had a root mean square of 1. Rows hold plain weights.
 * The count and the two mean squares are extra columns of a push, and the last slots.
 *
 * @param spread if above 0, the columns after the first get random values of this deviation at their first push. Before it,
 *     their scale is not known
 * @param statistics the extra columns that are the optimizer's own. They come first, and grow with the square of a feature, but not with the labels
 */
public record Scaled(UpdateFunction optimizer, double spread, long seed, int statistics) implements UpdateFunction {
    public static final int COUNT = 0;
    public static final int VALUE_SQUARES = 1;
    public static final int LABEL_SQUARES = 2;
    private static final int SIZES = 3;
    /** In scaled terms, where a usual one is about 1. */
    private static final double LARGEST_GRADIENT = 1e12;

    public Scaled(UpdateFunction optimizer, double spread, long seed) {
        this(optimizer, spread, seed, optimizer instanceof Damped ? optimizer.extraColumns() : 0);
    }

    /** Pushes the extra columns, from this one on, for so many examples with this value and this size of label. */
    public static void pushSizes(Rows rows, int position, int column, float count, float value, float label) {
        rows.push(position, column, count, count * (value * value), count * (label * label));
    }

    private static double size(StoredRow row, int slot) {
        return row.slot(slot) > 0 ? Math.sqrt(row.slot(slot)) : 1;
    }

    @Override
    public void update(StoredRow row) {
        int own = optimizer.slots(row.width());
        int sizes = row.width() + statistics;
        float earlier = row.slot(own + COUNT);
        double unitBefore = size(row, own + LABEL_SQUARES) / size(row, own + VALUE_SQUARES);
        double count = (double) earlier + row.pushed(sizes + COUNT);
        for (int mean = VALUE_SQUARES; mean <= LABEL_SQUARES; mean++) {
            row.setSlot(
                    own + mean, (float) (((double) earlier * row.slot(own + mean) + row.pushed(sizes + mean)) / count));
        }
        row.setSlot(own + COUNT, (float) count);
        double values = size(row, own + VALUE_SQUARES);
        double labels = size(row, own + LABEL_SQUARES);
        if (row.slot(own + LABEL_SQUARES) == 0
                || (labels < 1 && Math.abs(row.pushed(0)) / values / labels > LARGEST_GRADIENT)) {
            // With only labels of 0 so far, or nearly so, any step would be in the wrong unit, and stay in the
            // optimizer's slots.
            row.setSlot(own + COUNT, 0);
            return;
        }
        // What was learned stays as it is in scaled terms, so a weight shrinks when its feature turns out to be larger.
        multiply(row, earlier == 0 ? values / labels : 1 / unitBefore);
        if (earlier == 0) {
            start(row);
        }
        optimizer.update(new RowView(row) {
            @Override
            public float pushed(int column) {
                return (float) (row.pushed(column) / values / (column >= width() && column < sizes ? values : labels));
            }
        });
        multiply(row, labels / values);
    }

    private void start(StoredRow row) {
        if (spread > 0) {
            SplittableRandom random = new SplittableRandom(new SplittableRandom(seed).nextLong() ^ row.key()).split();
            for (int c = 1; c < row.width(); c++) {
                // A warm start may have left values.
                if (row.value(c) == 0) {
                    row.setValue(c, (float) (spread * Math.sqrt(3) * (2 * random.nextDouble() - 1)));
                }
            }
        }
        optimizer.initializeSlots(row);
    }

    private static void multiply(StoredRow row, double factor) {
        for (int c = 0; c < row.width(); c++) {
            row.setValue(c, (float) (row.value(c) * factor));
        }
    }

    @Override
    public int slots(int width) {
        return optimizer.slots(width) + SIZES;
    }

    @Override
    public int extraColumns() {
        return statistics + SIZES;
    }

    @Override
    public String name() {
        return "scaled " + optimizer.name();
    }
}
