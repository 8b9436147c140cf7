package dev.flinkps.internal.model;

import dev.flinkps.internal.store.RowVisitor;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.table.ParameterTable;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Loads the stored rows of a smaller table into one that has {@linkplain ParameterTable#grownFrom grown from it}. */
final class Growth implements RowVisitor {
    private final TableShard table;
    private final ParameterTable smaller;
    private final int server;

    /** All blocks of the smaller matrix, since they are cut anew. Empty for a table of rows. */
    private final float[] matrix;

    Growth(TableShard table, int server) {
        this.table = table;
        this.server = server;
        smaller = table.table().asStored();
        matrix = new float[smaller.shape().isEmpty() ? 0 : (int) smaller.rows().orElseThrow() * smaller.width()];
    }

    static boolean appliesTo(TableShard table) {
        return table.table().asStored().width() != table.table().width()
                || !table.table().asStored().shape().equals(table.table().shape());
    }

    /** A row's slots carry over only if they are as many as before, and so belong to no single column. */
    boolean keeps(int slots, String optimizer) {
        return matrix.length == 0 && SavedRows.fits(table, slots, optimizer);
    }

    /** Takes the values of any server's row, and then the slots that it {@link #keeps}. */
    @Override
    public void visit(long key, float[] cells) {
        int width = smaller.width();
        if (matrix.length > 0) {
            System.arraycopy(cells, 0, matrix, (int) key * width, Math.min(width, cells.length));
        } else if (table.sharding().serverOf(key) == server) {
            int slots = cells.length - width;
            float[] grown = Arrays.copyOf(
                    Arrays.copyOf(cells, width),
                    slots > 0 ? table.shape().stride() : table.shape().width());
            System.arraycopy(cells, width, grown, table.shape().width(), slots);
            table.load(key, grown);
        }
    }

    /** Call it after the last row. */
    void finish() {
        int width = table.shape().width();
        for (int block = 0; matrix.length > 0 && block < table.shape().rows(); block++) {
            if (table.sharding().serverOf(block) == server) {
                SplittableRandom random =
                        new SplittableRandom(31L * smaller.name().hashCode() + block).split();
                float[] values = new float[width];
                int own = block == table.shape().rows() - 1 ? table.shape().lastWidth() : width;
                for (int cell = 0; cell < own; cell++) {
                    values[cell] = valueAt(block, cell, random);
                }
                table.load(block, values);
            }
        }
    }

    private float valueAt(int block, int cell, SplittableRandom random) {
        int columns = table.shape().tensor().get(1);
        int place = block * table.shape().width() + cell;
        int row = place / columns;
        int column = place % columns;
        int last = smaller.shape().get(1) - 1;
        if (row >= smaller.shape().get(0)) {
            return table.table().initializer().value(block, cell, random.nextLong());
        }
        if (column == columns - 1) {
            return matrix[row * (last + 1) + last];
        }
        return column < last ? matrix[row * (last + 1) + column] : 0;
    }
}
