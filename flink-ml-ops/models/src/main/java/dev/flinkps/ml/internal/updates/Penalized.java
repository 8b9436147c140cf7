package dev.flinkps.ml.internal.updates;

import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;

/** Adds the gradient of L1 and L2 penalties to each push. With L1, a weight that would cross zero stops there. */
record Penalized(@Override UpdateFunction optimizer, double l1, double l2) implements AroundOptimizer {
    @Override
    public void update(StoredRow row) {
        optimizer.update(new RowView(row) {
            @Override
            public float pushed(int column) {
                double gradient = row.pushed(column) + l2 * row.value(column);
                return (float)
                        (row.value(column) != 0
                                ? gradient + Math.copySign(l1, row.value(column))
                                : Math.copySign(Math.max(0, Math.abs(gradient) - l1), gradient));
            }

            @Override
            public void setValue(int column, float value) {
                row.setValue(column, l1 > 0 && (double) value * row.value(column) < 0 ? 0 : value);
            }
        });
    }
}
