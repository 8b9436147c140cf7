package dev.flinkps.ml.internal.updates;

import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;

/** An update function that works through another, whose name and slots it has. */
interface AroundOptimizer extends UpdateFunction {
    UpdateFunction optimizer();

    @Override
    default int slots(int width) {
        return optimizer().slots(width);
    }

    @Override
    default void initializeSlots(StoredRow row) {
        optimizer().initializeSlots(row);
    }

    @Override
    default String name() {
        return optimizer().name();
    }
}
