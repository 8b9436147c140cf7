package dev.flinkps.internal.store;

import dev.flinkps.update.Row;
import java.util.Objects;

/** The {@link Row} that update functions see: a window that moves over the cache and the push. */
final class RowCursor implements Row {
    private final int width;
    private final int slots;
    private final float[] noPush;
    private float[] cells;
    private float[] pushes;
    private int cellOffset;
    private int pushOffset;
    private long key;
    private long round;

    RowCursor(int width, int slots) {
        this.width = width;
        this.slots = slots;
        noPush = new float[width];
        cells = noPush;
        pushes = noPush;
    }

    RowCursor at(long key, float[] cells, int offset) {
        this.key = key;
        this.cells = cells;
        cellOffset = offset;
        return this;
    }

    RowCursor withPush(long round, float[] pushes, int offset) {
        this.round = round;
        this.pushes = pushes;
        pushOffset = offset;
        return this;
    }

    RowCursor withoutPush() {
        return withPush(0, noPush, 0);
    }

    @Override
    public long key() {
        return key;
    }

    @Override
    public int width() {
        return width;
    }

    @Override
    public long round() {
        return round;
    }

    // Rows lie end to end, so an unchecked index would silently reach a neighbour.
    @Override
    public float push(int column) {
        return pushes[pushOffset + Objects.checkIndex(column, width)];
    }

    @Override
    public float value(int column) {
        return cells[cellOffset + Objects.checkIndex(column, width)];
    }

    @Override
    public void setValue(int column, float value) {
        cells[cellOffset + Objects.checkIndex(column, width)] = value;
    }

    @Override
    public float slot(int index) {
        return cells[cellOffset + width + Objects.checkIndex(index, slots)];
    }

    @Override
    public void setSlot(int index, float value) {
        cells[cellOffset + width + Objects.checkIndex(index, slots)] = value;
    }
}
