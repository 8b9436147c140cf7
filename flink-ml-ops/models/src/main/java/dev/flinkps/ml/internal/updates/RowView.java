package dev.flinkps.ml.internal.updates;

import dev.flinkps.update.StoredRow;

/** A row with another push, for an optimizer that works inside another. */
abstract class RowView implements StoredRow {
    private final StoredRow row;

    RowView(StoredRow row) {
        this.row = row;
    }

    @Override
    public long key() {
        return row.key();
    }

    @Override
    public int width() {
        return row.width();
    }

    @Override
    public long round() {
        return row.round();
    }

    @Override
    public float value(int column) {
        return row.value(column);
    }

    @Override
    public void setValue(int column, float value) {
        row.setValue(column, value);
    }

    @Override
    public float slot(int index) {
        return row.slot(index);
    }

    @Override
    public void setSlot(int index, float value) {
        row.setSlot(index, value);
    }
}
