package dev.flinkps.internal.model;

import dev.flinkps.internal.store.RowVisitor;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.tables.TableShape;

/** What a saved model keeps of a server's table. */
public final class SavedRows {
    private SavedRows() {}

    static TableShape shapeOf(TableShard table) {
        TableShape all = table.shape();
        return all.withUpdate(table.table().update().savedSlots(all.width()), all.extraColumns(), all.optimizer());
    }

    /** Whether stored slots are those that the table's own update function would have saved. */
    static boolean fits(TableShard table, int slots, String optimizer) {
        return slots == shapeOf(table).slots() && optimizer.equals(table.shape().optimizer());
    }

    /** The visitor gets all cells of a row, of which those that are saved come first. */
    public static void forEach(TableShard table, RowVisitor visitor) {
        int width = table.shape().width();
        table.forEachRow(
                table.table().savesZeroRows()
                        ? visitor
                        : (key, cells) -> {
                            if (!areZeros(cells, width)) {
                                visitor.visit(key, cells);
                            }
                        });
    }

    private static boolean areZeros(float[] cells, int width) {
        for (int c = 0; c < width; c++) {
            if (cells[c] != 0) {
                return false;
            }
        }
        return true;
    }
}
