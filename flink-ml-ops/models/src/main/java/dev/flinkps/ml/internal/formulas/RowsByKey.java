package dev.flinkps.ml.internal.formulas;

import dev.flinkps.worker.Rows;
import java.util.function.IntToLongFunction;

/** Rows at other positions than they were requested at. The function gives the key of each. */
public record RowsByKey(Rows rows, IntToLongFunction keyAt) implements Rows {
    @Override
    public float value(int position, int column) {
        return rows.value(requested(position), column);
    }

    @Override
    public void push(int position, int column, float value) {
        rows.push(requested(position), column, value);
    }

    private int requested(int position) {
        return rows.positionOf(keyAt.applyAsLong(position));
    }

    @Override
    public int positionOf(long key) {
        throw new UnsupportedOperationException("its rows are found by position");
    }
}
