package dev.flinkps.internal.store;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.table.ParameterTable;
import java.util.List;

/**
 * What stored rows must agree on with the table that reads them.
 *
 * @param rows of a table of fixed size, or 0
 * @param tensor the shape of a dense table, or empty
 */
public record TableShape(
        String name, int width, int slots, String optimizer, long rows, List<Integer> tensor, String placement) {
    public static TableShape of(ParameterTable table) {
        return new TableShape(
                table.name(),
                table.width(),
                table.update().slots(table.width()),
                table.update().name(),
                table.rows().orElse(0),
                table.shape(),
                Placements.describe(table.partitioner()));
    }

    public void write(WireWriter out) {
        out.text(name).number(width).number(slots).text(optimizer);
        out.number(rows).list(tensor, extent -> out.number(extent)).text(placement);
    }

    public static TableShape read(WireReader in) {
        return new TableShape(
                in.text(), in.integer(), in.integer(), in.text(), in.number(), in.list(in::integer), in.text());
    }

    /** The cells of a row: its values and its slots. */
    public int stride() {
        return width + slots;
    }

    /** The values that the last row really has. A tensor's last block is padded with zeros, which nobody sees. */
    public int lastWidth() {
        return tensor.isEmpty() ? width : (int) (tensor.stream().reduce(1, (a, b) -> a * b) - (rows - 1) * width);
    }

    public String describe() {
        String size = !tensor.isEmpty() ? "shape " + tensor : (rows > 0 ? rows + " rows of " : "") + "width " + width;
        return size + ", updated by " + optimizer + " with " + slots + " slots, partitioned by " + placement;
    }
}
