package dev.flinkps.ml.internal.training;

import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.Rows;
import java.util.Arrays;

/** A table in one array, for a {@link TrialPass}. It is both the worker's side and the server's. Rows start at zero. */
final class SampleRows implements Rows, StoredRow {
    private final UpdateFunction update;
    private final int width;
    private final int pushAt;
    /** A row's values, slots and push lie together. */
    private final int stride;

    private final long[] keys;
    private final float[] cells;
    private final boolean[] waits;
    private int[] rowAt = {};
    private int current;
    private int start;
    private long round;

    /** The rows are numbered as their keys are. */
    SampleRows(ParameterTable table, long[] keys) {
        this.keys = keys;
        update = table.update();
        width = table.width();
        pushAt = width + update.slots(width);
        stride = pushAt + width + update.extraColumns();
        cells = new float[Math.multiplyExact(keys.length, stride)];
        waits = new boolean[keys.length];
    }

    /** Starts a round, with the row of each of its positions. */
    void open(int[] rows) {
        rowAt = rows;
    }

    /** Updates each row that the round has pushed to. */
    void close() {
        for (int row : rowAt) {
            if (waits[row]) {
                waits[row] = false;
                current = row;
                start = row * stride;
                update.update(this);
                Arrays.fill(cells, start + pushAt, start + stride, 0);
            }
        }
        round++;
    }

    @Override
    public float value(int position, int column) {
        return cells[rowAt[position] * stride + column];
    }

    @Override
    public void push(int position, int column, float value) {
        waits[rowAt[position]] = true;
        cells[rowAt[position] * stride + pushAt + column] += value;
    }

    @Override
    public int positionOf(long key) {
        throw new UnsupportedOperationException("formulas find their rows by position");
    }

    @Override
    public long key() {
        return keys[current];
    }

    @Override
    public int width() {
        return width;
    }

    @Override
    public long round() {
        return round;
    }

    @Override
    public float pushed(int column) {
        return cells[start + pushAt + column];
    }

    @Override
    public float value(int column) {
        return cells[start + column];
    }

    @Override
    public void setValue(int column, float value) {
        cells[start + column] = value;
    }

    @Override
    public float slot(int index) {
        return cells[start + width + index];
    }

    @Override
    public void setSlot(int index, float value) {
        cells[start + width + index] = value;
    }
}
