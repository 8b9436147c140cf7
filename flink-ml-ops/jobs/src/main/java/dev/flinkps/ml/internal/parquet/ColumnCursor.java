package dev.flinkps.ml.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** Moves forward through the entries that a column in a list or a map has in one row group. */
final class ColumnCursor {
    /** Nulls take no room in a file, so without a limit a few bytes could keep a reader busy for hours. */
    private static final int MAX_ENTRIES_IN_ROW = 1 << 20;

    private static final byte[] MISSING = {};

    private final ParquetFile file;
    private final Column column;
    private final ChunkPages pages;
    private final long rows;
    private final int highestRepetition;
    private final int highestDefinition;

    private @Nullable Page page;
    private int entriesLeftInPage;
    /** The row of the current entry. */
    private long row = -1;

    private int entriesInRow;
    private int repetition;
    private int definition;
    private boolean valueUnread;

    ColumnCursor(ParquetFile file, Column column, RowGroup group, PageMemory memory) {
        this.file = file;
        this.column = column;
        pages = new ChunkPages(
                file, column, group.getColumns().get(column.index()).getMeta_data(), memory, null);
        rows = group.getNum_rows();
        highestRepetition = column.descriptor().getMaxRepetitionLevel();
        highestDefinition = column.descriptor().getMaxDefinitionLevel();
    }

    /** Moves to the first entry of a later row. */
    void moveTo(long target) throws IOException {
        while (row < target) {
            advance();
        }
    }

    /** Moves to the next entry, and returns whether it is of the same row. */
    boolean nextInRow() throws IOException {
        if (entriesLeftInPage == 0 && !pages.hasNext()) {
            file.check(row == rows - 1, "a column ends before its row group");
            return false;
        }
        advance();
        return repetition > 0;
    }

    private void advance() throws IOException {
        if (entriesLeftInPage == 0) {
            page = null;
            valueUnread = false;
            entriesLeftInPage = pages.next();
        }
        if (page == null) {
            page = pages.open();
        }
        if (valueUnread) {
            requireNonNull(page.values()).skip();
        }
        entriesLeftInPage--;
        repetition = page.repetitions().next();
        definition = page.definitions().next();
        valueUnread = definition == highestDefinition;
        row += repetition == 0 ? 1 : 0;
        entriesInRow = repetition == 0 ? 1 : entriesInRow + 1;
        file.check(
                repetition <= highestRepetition && definition <= highestDefinition && row >= 0 && row < rows,
                "a column's values do not fit its rows");
        if (entriesInRow > MAX_ENTRIES_IN_ROW) {
            throw file.refusal("has a list or a map above the limit of " + MAX_ENTRIES_IN_ROW + " elements.");
        }
    }

    int repetition() {
        return repetition;
    }

    int definition() {
        return definition;
    }

    /** The current entry as UTF-8, which is empty for a missing value. It can be taken once. */
    byte[] take() throws BadLine {
        if (!valueUnread) {
            return MISSING;
        }
        valueUnread = false;
        return column.spelling().read(requireNonNull(requireNonNull(page).values()));
    }
}
