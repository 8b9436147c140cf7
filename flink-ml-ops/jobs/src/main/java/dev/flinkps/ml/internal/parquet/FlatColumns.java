package dev.flinkps.ml.internal.parquet;

import dev.flinkps.ml.internal.table.KeptCells;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.format.RowGroup;

/** The columns outside lists and maps. It decodes a block of rows column by column, and then hands out the rows. */
final class FlatColumns {
    /** So many stay in the CPU's cache. */
    private static final int CELLS_IN_BLOCK = 1 << 13;

    private static final int MIN_ROWS_IN_BLOCK = 8;

    private final ParquetFile file;
    private final List<Column> columns;
    private final TableRow row;
    private final KeptCells cells;
    private final int blockRows;

    private FlatCursor[] cursors = {};
    private long blockStart;
    private long blockEnd;
    private int blockRow;

    FlatColumns(ParquetFile file, List<Column> columns, TableRow row) {
        this.file = file;
        this.columns = columns;
        this.row = row;
        // With a power of two, the cells of a row would compete for the same places in the cache.
        blockRows = Math.max(MIN_ROWS_IN_BLOCK, CELLS_IN_BLOCK / Math.max(1, columns.size())) | 8;
        cells = new KeptCells(row, columns.size(), blockRows);
    }

    void open(RowGroup group, PageMemory memory) {
        cells.dropAll();
        FlatCursor.Room room = new FlatCursor.Room(blockRows);
        cursors = columns.stream()
                .map(column -> new FlatCursor(file, column, group, memory, cells, room))
                .toArray(FlatCursor[]::new);
        blockEnd = 0;
    }

    /** Moves to a later row of the group. */
    void moveTo(long target) throws IOException {
        if (target >= blockEnd) {
            readBlock(target);
        }
        blockRow = (int) (target - blockStart);
    }

    private void readBlock(long first) throws IOException {
        int rows = blockRows;
        for (FlatCursor cursor : cursors) {
            rows = Math.min(rows, cursor.moveTo(first));
        }
        for (int i = 0; i < cursors.length; i++) {
            cursors[i].readBlock(rows, i);
        }
        blockStart = first;
        blockEnd = first + rows;
    }

    /** Fills a row whose slots are just these columns. */
    void fillRow() throws BadLine {
        if (!cells.start(blockRow)) {
            for (int i = 0; i < cursors.length; i++) {
                int number = cells.deferredAs(i, blockRow);
                if (number >= 0) {
                    CellReader cell = cursors[i].read(number);
                    cells.set(i, cell.bytes, cell.start, cell.length);
                }
            }
        }
    }

    /** Fills one cell of a row that has other columns too. */
    void fillCell(int column, int slot) throws BadLine {
        int number = cells.deferredAs(column, blockRow);
        if (number < 0) {
            cells.copy(column, blockRow, slot);
        } else {
            CellReader cell = cursors[column].read(number);
            row.set(slot, cell.bytes, cell.start, cell.length);
        }
    }
}
