package dev.flinkps.ml.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.table.KeptCells;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** Moves forward, by blocks of rows, through a column of one row group that has one entry for each row. */
final class FlatCursor {
    /** Room for decoding a block, which cursors share. */
    record Room(int[] levels, int[] ids, long[] words) {
        Room(int rows) {
            this(new int[rows], new int[rows], new long[rows]);
        }
    }

    private final ParquetFile file;
    private final ChunkPages pages;
    private final KeptCells cells;
    private final boolean isText;
    private final CellReader cell;
    private final int highestDefinition;
    private final int[] levels;
    private final int[] ids;
    private final long[] words;

    private @Nullable Page page;
    /** The first row that is not decoded. */
    private long row;

    private long pageEnd;
    /** How many values the page's decoded rows have, and how many of them have been read or passed over. */
    private int valuesDecoded;

    private int valuesPassed;

    FlatCursor(ParquetFile file, Column column, RowGroup group, PageMemory memory, KeptCells cells, Room room) {
        this.file = file;
        this.cells = cells;
        levels = room.levels;
        ids = room.ids;
        words = room.words;
        isText = column.spelling() == Spellings.TEXT;
        pages = new ChunkPages(
                file, column, group.getColumns().get(column.index()).getMeta_data(), memory, cells);
        cell = new CellReader(column);
        highestDefinition = column.descriptor().getMaxDefinitionLevel();
    }

    /** Moves to a row that is not decoded yet, and returns how many rows its page has from there. */
    int moveTo(long target) throws IOException {
        while (pageEnd <= target) {
            page = null;
            row = pageEnd;
            pageEnd += pages.next();
        }
        if (page == null) {
            page = pages.open();
            valuesDecoded = 0;
            valuesPassed = 0;
        }
        while (row < target) {
            decode((int) Math.min(levels.length, target - row));
        }
        return (int) (pageEnd - row);
    }

    /** Returns how many of the rows have a value. Only if some have none does it set {@link #levels}, to 1 for those that do. */
    private int decode(int rows) throws IOException {
        Page open = requireNonNull(page);
        int values = rows;
        if (highestDefinition > 0 && !open.definitions().skipIfAll(highestDefinition, rows)) {
            open.definitions().read(levels, rows);
            int signs = 0;
            values = 0;
            for (int i = 0; i < rows; i++) {
                int lacking = highestDefinition - levels[i];
                signs |= lacking;
                levels[i] = (lacking - 1) >>> 31;
                values += levels[i];
            }
            file.check(signs >= 0, "a column's values do not fit its rows");
        }
        if (open.ids() != null) {
            open.ids().read(ids, values);
        }
        row += rows;
        valuesDecoded += values;
        return values;
    }

    /** Makes the page's next rows a column of the block. */
    void readBlock(int rows, int column) throws IOException {
        int firstValue = valuesDecoded;
        int values = decode(rows);
        Page open = requireNonNull(page);
        if (open.ids() != null) {
            lookUp(values);
        } else if (isText && open.values() instanceof PlainTexts texts) {
            for (; valuesPassed < firstValue; valuesPassed++) {
                texts.skip();
            }
            texts.readWords(words, values);
            valuesPassed += values;
        } else {
            for (int i = 0; i < values; i++) {
                words[i] = KeptCells.deferred(firstValue + i);
            }
        }
        if (values < rows) {
            spread(values, rows);
        }
        cells.setColumn(column, words, rows);
    }

    private void lookUp(int values) {
        KeptDictionary dictionary = requireNonNull(pages.kept());
        int last = dictionary.size() - 1;
        int signs = 0;
        for (int i = 0; i < values; i++) {
            signs |= ids[i] | (last - ids[i]);
        }
        file.check(signs >= 0, "a value is not in its dictionary");
        cells.lookUp(dictionary.first(), ids, values, words);
    }

    /** Moves each value to its row. Nulls come at random, so a mask in place of a branch makes their words 0. */
    private void spread(int values, int rows) {
        for (int i = rows - 1, value = values; i >= 0; i--) {
            value -= levels[i];
            words[i] = words[value] & -levels[i];
        }
    }

    /** A value that the last block has deferred. They must be asked for in order, but any may be left out. */
    CellReader read(int number) throws BadLine {
        ValuesReader values = requireNonNull(requireNonNull(page).values());
        if (isText && values instanceof PlainTexts texts) {
            values = texts.at(number);
        } else {
            while (valuesPassed++ < number) {
                values.skip();
            }
        }
        cell.read(values);
        return cell;
    }
}
