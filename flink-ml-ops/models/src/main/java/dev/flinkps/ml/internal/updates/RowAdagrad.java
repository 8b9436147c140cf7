package dev.flinkps.ml.internal.updates;

import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;

/**
 * Adagrad with one sum of squares for a whole embedding, which halves the size of a row. Each weight before the embedding has its own.
 *
 * @param first the embedding's first column
 * @param floor is added to the root of each sum, so that an id that was seen once or twice takes short steps
 */
public record RowAdagrad(double rate, int first, double floor) implements UpdateFunction {

    @Override
    public void update(StoredRow row) {
        for (int c = 0; c < first; c++) {
            step(row, c, c + 1);
        }
        if (row.width() > first) {
            step(row, first, row.width());
        }
    }

    private void step(StoredRow row, int from, int to) {
        double squares = 0;
        for (int c = from; c < to; c++) {
            squares += (double) row.pushed(c) * row.pushed(c);
        }
        double all = row.slot(from) + squares / (to - from);
        row.setSlot(from, (float) all);
        double step = rate / (floor + Math.sqrt(all));
        for (int c = from; c < to; c++) {
            row.setValue(c, (float) (row.value(c) - step * row.pushed(c)));
        }
    }

    @Override
    public int slots(int width) {
        return Math.min(width, first + 1);
    }

    @Override
    public String name() {
        return "row adagrad";
    }
}
