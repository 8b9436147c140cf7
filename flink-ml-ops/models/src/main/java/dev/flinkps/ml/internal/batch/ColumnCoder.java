package dev.flinkps.ml.internal.batch;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.cells.CellBlock;
import dev.flinkps.ml.internal.cells.Features;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.cells.Words;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the cells of a batch their codes, one column after the other, so that a column's dictionary stays in the CPU's cache. */
final class ColumnCoder {
    /** The code of a cell without features. */
    private static final int NONE = -1;

    final DistinctCells cells = new DistinctCells();

    /** The row and the code of each cell that has features, column by column. */
    int[] rows = {};

    int[] codes = {};
    int size;

    /** How many each row has. */
    int[] features = {};

    private final ColumnSources sources = new ColumnSources();
    private final CodeTable byIdentity = new CodeTable();
    private final CodeTable byWord = new CodeTable();
    private final Features read = new Features();
    private long[] fetched = {};

    // The column at hand: the reader whose words are known, the next run, and the rows that are done.
    private int field;
    private @Nullable Words reader;
    private int inBlocks;
    private int run;
    private int done;

    void code(List<SparseExample> examples) {
        cells.size = 0;
        size = 0;
        features = new int[examples.size()];
        for (ColumnSources.Column column : sources.sort(examples)) {
            int most = Math.addExact(
                    size, column.isInBlocks ? examples.size() : column.end / ColumnSources.Column.NUMBERS);
            rows = IntArrays.grow(rows, most);
            codes = IntArrays.grow(codes, most);
            int first = size;
            code(column, examples.size());
            countFeatures(first);
        }
    }

    private void countFeatures(int from) {
        int[] starts = cells.starts;
        for (int at = from; at < size; at++) {
            features[rows[at]] += starts[codes[at] + 1] - starts[codes[at]];
        }
    }

    private void code(ColumnSources.Column column, int rowCount) {
        field = column.field;
        reader = null;
        run = column.isInBlocks ? 0 : sources.runs.size();
        done = 0;
        byIdentity.clear(Math.min(column.distinct, rowCount));
        for (int at = 0; at < column.end; at += ColumnSources.Column.NUMBERS) {
            int row = (int) (column.written[at + 1] >>> Integer.SIZE);
            if (run < sources.runs.size()) {
                codeBlocksBefore(row, column.distinct);
                done = row + 1;
            }
            rows[size] = row;
            codes[size++] = codeOfWritten(column.written[at], row, (int) column.written[at + 1]);
        }
        codeBlocksBefore(rowCount, column.distinct);
        column.distinct = byIdentity.size();
    }

    private int codeOfWritten(long identity, int row, int from) {
        int code = byIdentity.get(identity);
        if (code == CodeTable.ABSENT) {
            code = from < 0 ? cells.add(field, identity) : add(requireNonNull(sources.flats[row]), from);
            byIdentity.putLast(code);
        }
        return code;
    }

    private int add(FlatRow flat, int from) {
        return cells.add(field, flat.keys(), flat.values(), from, flat.endOfField(from));
    }

    @SuppressWarnings("ReferenceEquality") // Each reader has its own.
    private void codeBlocksBefore(int row, int expected) {
        for (; run < sources.runs.size(); run++) {
            ColumnSources.Run next = sources.runs.get(run);
            if (next.block.words() != reader) {
                byWord.clear(reader == null ? Math.min(expected, sources.flats.length) : 0);
                reader = next.block.words();
                inBlocks = Arrays.binarySearch(reader.fields(), field);
            }
            int end = next.first + next.rows;
            if (inBlocks >= 0) {
                codeBlock(
                        next.block,
                        inBlocks * next.block.rows() + next.inBlock - next.first,
                        Math.max(done, next.first),
                        Math.min(row, end));
            }
            if (row < end) {
                return;
            }
        }
    }

    /** For a range of the batch's rows, whose cells lie at the offset from their numbers. */
    private void codeBlock(CellBlock block, int offset, int from, int to) {
        if (from >= to) {
            return;
        }
        // A copy fetches them all at once, where the loop would wait for memory after each wrong guess of a branch.
        fetched = LongArrays.grow(fetched, to - from);
        long[] numbers = fetched;
        System.arraycopy(block.numbers(), offset + from, numbers, 0, to - from);
        int[] intoRows = rows;
        int[] intoCodes = codes;
        int count = size;
        for (int row = from; row < to; row++) {
            int code = byWord.get(numbers[row - from]);
            if (code == CodeTable.ABSENT) {
                code = read(block, offset + row);
            }
            intoRows[count] = row;
            intoCodes[count] = code;
            count += ~code >>> 31;
        }
        size = count;
    }

    /** Two words may mean the same, and a cell may have come written out before. */
    private int read(CellBlock block, int place) {
        read.clear();
        block.read(field, place, read);
        int code = NONE;
        if (read.size > 0) {
            long identity = DistinctCells.identityOf(read.keys, read.values, 0, read.size);
            code = byIdentity.get(identity);
            if (code == CodeTable.ABSENT) {
                code = DistinctCells.isKey(read.values, 0, read.size)
                        ? cells.add(field, identity)
                        : cells.add(field, read.keys, read.values, 0, read.size);
                byIdentity.putLast(code);
            }
        }
        byWord.putLast(code);
        return code;
    }
}
