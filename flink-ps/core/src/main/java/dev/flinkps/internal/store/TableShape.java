package dev.flinkps.internal.store;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.table.ParameterTable;

/** What stored rows must agree on with the table that reads them. */
public record TableShape(String name, int width, int slots, String optimizer) {
    public static TableShape of(ParameterTable table) {
        return new TableShape(
                table.name(),
                table.width(),
                table.update().slots(table.width()),
                table.update().name());
    }

    public void write(WireWriter out) {
        out.text(name).number(width).number(slots).text(optimizer);
    }

    public static TableShape read(WireReader in) {
        return new TableShape(in.text(), in.integer(), in.integer(), in.text());
    }

    /** The cells of a row: its values and its slots. */
    public int stride() {
        return width + slots;
    }

    public String describe() {
        return "width " + width + ", updated by " + optimizer + " with " + slots + " slots";
    }
}
