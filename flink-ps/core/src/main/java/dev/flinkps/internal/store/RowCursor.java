package dev.flinkps.internal.store;

import dev.flinkps.update.Row;
import java.util.Objects;

/** The {@link Row} that update functions see: a window that moves over the cache and the push. */
final class RowCursor implements Row {
    private final RowArray rows;
    private final int width;
    private final int slots;
    private float[] pushes = {};
    private long round;
    private int place;
    private int pushOffset;

    RowCursor(RowArray rows, TableShape shape) {
        this.rows = rows;
        width = shape.width();
        slots = shape.slots();
    }

    RowCursor over(float[] pushes, long round) {
        this.pushes = pushes;
        this.round = round;
        return this;
    }

    RowCursor at(int place, int pushedRow) {
        this.place = place;
        pushOffset = pushedRow * width;
        return this;
    }

    boolean valuesAreFinite() {
        boolean finite = Float.isFinite(rows.cell(place, 0));
        for (int column = 1; column < width; column++) {
            finite &= Float.isFinite(rows.cell(place, column));
        }
        return finite;
    }

    @Override
    public long key() {
        return rows.key(place);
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
        return rows.cell(place, Objects.checkIndex(column, width));
    }

    @Override
    public void setValue(int column, float value) {
        rows.setCell(place, Objects.checkIndex(column, width), value);
    }

    @Override
    public float slot(int index) {
        return rows.cell(place, width + Objects.checkIndex(index, slots));
    }

    @Override
    public void setSlot(int index, float value) {
        rows.setCell(place, width + Objects.checkIndex(index, slots), value);
    }
}
