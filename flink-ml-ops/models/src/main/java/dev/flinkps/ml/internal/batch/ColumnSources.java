package dev.flinkps.ml.internal.batch;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.cells.CellBlock;
import dev.flinkps.ml.internal.cells.CodedRow;
import dev.flinkps.ml.internal.cells.FlatRow;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Notes where the cells of a batch's examples are: in runs of adjacent rows of a block, or written out. */
final class ColumnSources {
    /** So many rows of the batch, from its row {@code first} on, are those of a block from {@code inBlock} on. */
    static final class Run {
        final CellBlock block;
        final int inBlock;
        final int first;
        int rows;

        Run(CellBlock block, int inBlock, int first) {
            this.block = block;
            this.inBlock = inBlock;
            this.first = first;
        }
    }

    /** One field, with those of its cells that are written out. */
    static final class Column {
        /** The numbers of such a cell: its identity, and then its row above its first feature, or above -1 if it is a key. */
        static final int NUMBERS = 2;

        final int field;
        boolean isInBlocks;
        long[] written = {};
        int end;

        /** How many different words and cells it had in the last batch. */
        int distinct;

        Column(int field) {
            this.field = field;
        }

        boolean isUsed() {
            return isInBlocks || end > 0;
        }
    }

    private static final int MOST_KEPT = 10_000;

    final List<Run> runs = new ArrayList<>();

    /** By row, the features that are in no block. */
    @Nullable
    FlatRow[] flats = {};

    private final Int2ObjectOpenHashMap<Column> columns = new Int2ObjectOpenHashMap<>();
    private final List<Column> used = new ArrayList<>();

    /** Returns the columns, by their fields in rising order. */
    List<Column> sort(List<SparseExample> examples) {
        used.forEach(column -> {
            column.isInBlocks = false;
            column.end = 0;
        });
        used.clear();
        runs.clear();
        if (columns.size() > MOST_KEPT) {
            columns.clear();
        }
        flats = new FlatRow[examples.size()];
        int row = 0;
        for (SparseExample example : examples) {
            CodedRow coded = example.coded();
            if (coded != null) {
                addToRun(coded, row);
            }
            addWritten(coded == null ? example.flat() : coded.listed(), row++);
        }
        used.sort(Comparator.comparingInt(column -> column.field));
        return used;
    }

    @SuppressWarnings("ReferenceEquality") // Only the same block has the same arrays.
    private void addToRun(CodedRow coded, int row) {
        Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
        if (last == null || last.block.words() != coded.block().words()) {
            for (int field : coded.block().words().fields()) {
                columnOf(field).isInBlocks = true;
            }
        }
        if (last == null
                || last.block != coded.block()
                || last.inBlock + last.rows != coded.row()
                || last.first + last.rows != row) {
            last = new Run(coded.block(), coded.row(), row);
            runs.add(last);
        }
        last.rows++;
    }

    private void addWritten(FlatRow given, int row) {
        if (given.keys().length == 0) {
            return;
        }
        FlatRow flat = given.byField();
        flats[row] = flat;
        for (int from = 0, to; from < flat.keys().length; from = to) {
            to = flat.endOfField(from);
            Column column = columnOf(flat.field(from));
            column.written = LongArrays.grow(column.written, column.end + Column.NUMBERS);
            column.written[column.end++] = DistinctCells.identityOf(flat.keys(), flat.values(), from, to);
            column.written[column.end++] = (long) row << Integer.SIZE
                    | Integer.toUnsignedLong(DistinctCells.isKey(flat.values(), from, to) ? -1 : from);
        }
    }

    /** The caller must use it. */
    private Column columnOf(int field) {
        Column column = columns.get(field);
        if (column == null) {
            column = new Column(field);
            columns.put(field, column);
        }
        if (!column.isUsed()) {
            used.add(column);
        }
        return column;
    }
}
