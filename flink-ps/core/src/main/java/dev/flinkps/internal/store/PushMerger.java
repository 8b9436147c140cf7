package dev.flinkps.internal.store;

import dev.flinkps.internal.keys.DistinctKeys;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.update.Merge;
import it.unimi.dsi.fastutil.floats.FloatArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Merges pushes to one table into one with distinct keys. Its arrays are reused from round to round. */
final class PushMerger {
    private final int width;
    private final Merge merge;
    private final DistinctKeys rows = new DistinctKeys();
    private final BitSet filled = new BitSet();
    private int[] hints = {};
    private float[] values = {};

    PushMerger(int width, Merge merge) {
        this.width = width;
        this.merge = merge;
    }

    /** The result is valid for {@link #size} rows, and until the next call. */
    TableShard.Pushed merge(List<TableShard.Pushed> pushes) {
        Arrays.fill(values, 0, size() * width, 0);
        rows.clear();
        filled.clear();
        pushes.forEach(push -> rows.add(push.rows().keys()));
        rows.close();
        hints = IntArrays.grow(hints, size());
        values = FloatArrays.grow(values, Math.multiplyExact(size(), width));
        int first = 0;
        for (TableShard.Pushed push : pushes) {
            add(push, first);
            first += push.rows().keys().length;
        }
        return new TableShard.Pushed(new RowBatch(rows.keys(), values), hints);
    }

    private void add(TableShard.Pushed push, int first) {
        float[] pushed = push.rows().values();
        int count = push.rows().keys().length;
        if (width == 1 && merge == Merge.SUM) {
            for (int i = 0; i < count; i++) {
                int row = rows.rowAt(first + i);
                hints[row] = push.hint(i);
                values[row] += pushed[i];
            }
            return;
        }
        for (int i = 0; i < count; i++) {
            int row = rows.rowAt(first + i);
            hints[row] = push.hint(i);
            if (merge == Merge.SUM && width == 3) {
                // A gradient with its two statistics. Whether a row is new is a coin toss, which this need not guess.
                values[3 * row] += pushed[3 * i];
                values[3 * row + 1] += pushed[3 * i + 1];
                values[3 * row + 2] += pushed[3 * i + 2];
                continue;
            }
            if (!filled.get(row)) {
                filled.set(row);
                System.arraycopy(pushed, i * width, values, row * width, width);
                continue;
            }
            for (int c = 0; c < width; c++) {
                values[row * width + c] = merge.apply(values[row * width + c], pushed[i * width + c]);
            }
        }
    }

    int size() {
        return rows.size();
    }
}
