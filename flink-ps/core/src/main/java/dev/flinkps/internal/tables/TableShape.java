package dev.flinkps.internal.tables;

import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Partitioner;
import java.util.List;

/**
 * What stored rows must agree on with the table that reads them.
 *
 * @param rows of a table of fixed size, or 0
 * @param tensor the shape of a dense table, or empty
 * @param admits whether each pushed row has one more column, for its sightings
 */
public record TableShape(
        String name,
        int width,
        int slots,
        int extraColumns,
        String optimizer,
        long rows,
        List<Integer> tensor,
        String placement,
        boolean admits,
        boolean evicts) {
    /** What a row needs for admission and eviction: its sightings, and the time of its last push. */
    public static final int LIFETIME_CELLS = 2;

    /** A user's own partitioner may print anything, such as its address. */
    private static String describe(Partitioner partitioner) {
        return partitioner.getClass().getPackageName().equals(Partitioner.class.getPackageName())
                ? partitioner.toString()
                : "a custom function";
    }

    public static TableShape of(ParameterTable table) {
        return new TableShape(
                table.name(),
                table.width(),
                table.update().slots(table.width()),
                table.update().extraColumns(),
                table.update().name(),
                table.rows().orElse(0),
                table.shape(),
                describe(table.partitioner()),
                table.sightingsToAdmit() > 1,
                table.idleSeconds() > 0);
    }

    public void write(WireWriter out) {
        out.text(name).number(width).number(slots).number(extraColumns).text(optimizer);
        out.number(rows)
                .list(tensor, extent -> out.number(extent))
                .text(placement)
                .flag(admits)
                .flag(evicts);
    }

    public static TableShape read(WireReader in) {
        return new TableShape(
                in.text(),
                in.integer(),
                in.integer(),
                in.integer(),
                in.text(),
                in.number(),
                in.list(in::integer),
                in.text(),
                in.flag(),
                in.flag());
    }

    /** Whether the two differ in their update functions at most. */
    public boolean hasRowsOf(TableShape other) {
        return equals(other.withUpdate(slots, extraColumns, optimizer));
    }

    /** The same rows under another update function. */
    public TableShape withUpdate(int newSlots, int newExtraColumns, String newOptimizer) {
        return new TableShape(
                name, width, newSlots, newExtraColumns, newOptimizer, rows, tensor, placement, admits, evicts);
    }

    /** Whether this is the stored shape, or differs from it only by further extra columns, which no row holds. */
    public boolean continues(TableShape stored) {
        return hasRowsOf(stored)
                && slots == stored.slots
                && optimizer.equals(stored.optimizer)
                && extraColumns >= stored.extraColumns;
    }

    /** Pushes to a shape that this one {@link #continues}, with zeros in the further extra columns, which come first. */
    public RowBatch widened(RowBatch pushes, TableShape stored) {
        int from = stored.pushWidth();
        int added = pushWidth() - from;
        float[] cells = new float[pushes.keys().length * pushWidth()];
        for (int row = 0; row < pushes.keys().length; row++) {
            int own = pushes.keys()[row] == rows - 1 ? lastWidth() : width;
            System.arraycopy(pushes.values(), row * from, cells, row * pushWidth(), own);
            System.arraycopy(pushes.values(), row * from + own, cells, row * pushWidth() + own + added, from - own);
        }
        return new RowBatch(pushes.keys(), cells);
    }

    /** The cells of a row: its values and its slots. */
    public int stride() {
        return width + slots;
    }

    /** The cells of a row in a cache or a store. */
    public int storedCells() {
        return stride() + (admits || evicts ? LIFETIME_CELLS : 0);
    }

    public int pushWidth() {
        return width + extraColumns + (admits ? 1 : 0);
    }

    /** The values that the last row really has. A tensor's last block is padded with zeros, which nobody sees. */
    public int lastWidth() {
        return tensor.isEmpty() ? width : (int) (tensor.stream().reduce(1, (a, b) -> a * b) - (rows - 1) * width);
    }

    public String describe() {
        String size = !tensor.isEmpty() ? "shape " + tensor : (rows > 0 ? rows + " rows of " : "") + "width " + width;
        return size + ", updated by " + optimizer + " with " + slots + " slots, partitioned by " + placement
                + (admits ? ", with admission" : "") + (evicts ? ", with eviction" : "");
    }
}
