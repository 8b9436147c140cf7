package dev.flinkps.ml.internal.training;

import dev.flinkps.worker.Rows;

/** Rows whose values read as higher by a constant for each column. */
public record ShiftedRows(Rows rows, float[] shifts) implements Rows {
    @Override
    public float value(int position, int column) {
        return rows.value(position, column) + shifts[column];
    }

    @Override
    public void push(int position, int column, float value) {
        rows.push(position, column, value);
    }

    @Override
    public int positionOf(long key) {
        return rows.positionOf(key);
    }
}
