package dev.flinkps.ml.internal.updates;

import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Merge;
import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;

/**
 * Gives each row a copy of its values and slots, which workers can have it renew or return to. Only workers hear an epoch's
 * validation loss, and every epoch pushes to the same rows, so two more columns of the pushes carry these orders.
 *
 * <p>The copy follows the optimizer's slots, and the last slot says how it was made. Neither is saved with the model.
 */
public record Revertible(@Override UpdateFunction optimizer) implements AroundOptimizer {
    /** Pushed all through the epoch after a new best one, as {@link #keepSignal}. */
    public static final int KEEP = 0;

    /** Pushed above 0 in the closing pass. */
    public static final int REVERT = 1;

    private static final float NO_COPY = 0;
    private static final float OLDER_COPY = 1;
    private static final float COPIED_IN_EVEN_EPOCH = 2;
    private static final float COPIED_IN_ODD_EPOCH = 3;

    /** The place of {@link #KEEP} or {@link #REVERT} in a push to this table. */
    public static int column(ParameterTable table, int order) {
        return table.width() + table.update().extraColumns() - 2 + order;
    }

    /** The sign survives any merging, and tells a row which of its pushes is the epoch's first. */
    public static float keepSignal(int epoch) {
        return epoch % 2 == 0 ? 1 : -1;
    }

    @Override
    public void update(StoredRow row) {
        int orders = row.width() + optimizer.extraColumns();
        int own = optimizer.slots(row.width());
        int stateSlot = 2 * own + row.width();
        float state = row.slot(stateSlot);
        if (row.pushed(orders + REVERT) > 0) {
            if (state != NO_COPY) {
                revert(row, own);
            }
            return;
        }
        float keep = row.pushed(orders + KEEP);
        float next = keep == 0 ? OLDER_COPY : keep > 0 ? COPIED_IN_EVEN_EPOCH : COPIED_IN_ODD_EPOCH;
        // A row that is admitted after the best epoch must go back to its initial values.
        if (state == NO_COPY || (keep != 0 && state != next)) {
            copy(row, own);
        }
        row.setSlot(stateSlot, next);
        optimizer.update(row);
    }

    private static void copy(StoredRow row, int own) {
        for (int slot = 0; slot < own; slot++) {
            row.setSlot(own + slot, row.slot(slot));
        }
        for (int c = 0; c < row.width(); c++) {
            row.setSlot(2 * own + c, row.value(c));
        }
    }

    private static void revert(StoredRow row, int own) {
        for (int slot = 0; slot < own; slot++) {
            row.setSlot(slot, row.slot(own + slot));
        }
        for (int c = 0; c < row.width(); c++) {
            row.setValue(c, row.slot(2 * own + c));
        }
    }

    @Override
    public int slots(int width) {
        return 2 * optimizer.slots(width) + width + 1;
    }

    @Override
    public int savedSlots(int width) {
        return optimizer.savedSlots(width);
    }

    @Override
    public int extraColumns() {
        return optimizer.extraColumns() + 2;
    }

    @Override
    public Merge merge() {
        return optimizer.merge();
    }
}
