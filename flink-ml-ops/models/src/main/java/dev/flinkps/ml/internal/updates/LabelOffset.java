package dev.flinkps.ml.internal.updates;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.Rows;

/**
 * Updates the bias of a damped linear regression. The bias starts at the mean of the first labels. From then on the optimizer only gives each
 * step, since it would otherwise draw the bias to zero, and scale it with the labels' deviation.
 *
 * @param ftrl whether the optimizer's first slot is FTRL's z, from which it derives the value
 */
public record LabelOffset(@Override UpdateFunction optimizer, boolean ftrl) implements AroundOptimizer {
    private static final int CURVATURE = 2;

    public static boolean isMissing(Rows bias) {
        return bias.value(0, 0) == 0;
    }

    /** A negative curvature marks the push as a weighted sum of labels, and sums their weights. */
    public static void pushStart(SparseExample example, Rows bias) {
        bias.push(0, 0, example.weight() * example.label(), 0, -example.weight());
    }

    @Override
    public void update(StoredRow row) {
        float before = row.value(0);
        if (row.pushed(CURVATURE) < 0) {
            // With stale reads, another worker's start may have come first.
            if (before == 0) {
                setPresent(row, -row.pushed(0) / row.pushed(CURVATURE));
            }
            return;
        }
        row.setValue(0, 0);
        if (ftrl) {
            row.setSlot(0, 0);
        }
        optimizer.update(row);
        setPresent(row, before + row.value(0));
    }

    private static void setPresent(StoredRow row, float value) {
        row.setValue(0, value == 0 ? Float.MIN_NORMAL : value);
    }

    @Override
    public int extraColumns() {
        return optimizer.extraColumns();
    }

    /** The optimizer always steps from zero, so its slots do not depend on the value. */
    @Override
    public void initializeSlots(StoredRow row) {}
}
