package dev.flinkps.internal.store;

import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.tables.TableShape;
import dev.flinkps.update.StoredRow;

/** The {@link StoredRow} that update functions see: a window that moves over the cache and the push. */
final class RowCursor implements StoredRow {
    private final RowArray rows;
    private final String table;
    private final int width;
    private final int slots;
    private final int pushWidth;
    private final int pushColumns;
    private final int lastWidth;
    private final long lastKey;
    private float[] pushes = {};
    private long round;
    private int place;
    private int pushOffset;
    private boolean onlyFinite = true;

    RowCursor(RowArray rows, TableShape shape) {
        this.rows = rows;
        table = shape.name();
        width = shape.width();
        slots = shape.slots();
        pushWidth = shape.pushWidth();
        pushColumns = width + shape.extraColumns();
        lastWidth = shape.lastWidth();
        lastKey = shape.rows() - 1;
    }

    RowCursor over(float[] pushes, long round) {
        this.pushes = pushes;
        this.round = round;
        return this;
    }

    RowCursor at(int place, int pushedRow) {
        this.place = place;
        pushOffset = pushedRow * pushWidth;
        return this;
    }

    /** Whether every value and slot that was set through this cursor is finite. */
    boolean wroteOnlyFinite() {
        return onlyFinite;
    }

    private void set(int cell, float value) {
        if (!Float.isFinite(value)) {
            onlyFinite = false;
        }
        rows.setCell(place, cell, value);
    }

    @Override
    public long key() {
        return rows.key(place);
    }

    @Override
    public int width() {
        return lastWidth == width || key() != lastKey ? width : lastWidth;
    }

    @Override
    public long round() {
        return round;
    }

    // Rows lie end to end, so an unchecked index would silently reach a neighbour.
    @Override
    public float pushed(int column) {
        return pushes[pushOffset + Check.index("pushed column", column, pushColumns, table)];
    }

    @Override
    public float value(int column) {
        return rows.cell(place, Check.index("column", column, width, table));
    }

    @Override
    public void setValue(int column, float value) {
        set(Check.index("column", column, width, table), value);
    }

    @Override
    public float slot(int index) {
        return rows.cell(place, width + Check.index("slot", index, slots, table));
    }

    @Override
    public void setSlot(int index, float value) {
        set(width + Check.index("slot", index, slots, table), value);
    }
}
