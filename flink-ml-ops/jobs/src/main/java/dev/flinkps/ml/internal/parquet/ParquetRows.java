package dev.flinkps.ml.internal.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.WatchedStream;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.flink.core.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a Parquet file, as text. It holds one page of each column at a time, whatever the size of a row group. A file
 * that is damaged or past a limit gives a {@link BadInputException}, and only the file system gives an {@link IOException}.
 */
public final class ParquetRows implements Closeable {
    public interface Opener {
        FSDataInputStream open() throws IOException;
    }

    private final WatchedStream stored;
    private final String name;
    private final TableRow row = new TableRow();
    private final long[] groupRows;
    private final long totalRows;
    private final RowAssembler assembler;

    private long rowsRead;
    private int group;
    private long firstRowOfGroup;
    private boolean onRow;
    private boolean filled;
    private @Nullable BadLine fault;

    /** Reads the footer. Messages start with the name. */
    public ParquetRows(String name, Opener opener, long fileBytes, Schema schema) throws IOException {
        this.name = name;
        stored = new WatchedStream(opener.open());
        try {
            ParquetFile file = new ParquetFile(name, stored, fileBytes);
            assembler = new RowAssembler(file, row, schema);
            groupRows = file.groupRows();
            totalRows = Arrays.stream(groupRows).sum();
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(stored);
            throw explained(e);
        }
    }

    /** It loads none of Parquet's classes. A file with an encrypted footer starts as a text might, and does not count. */
    public static boolean isParquet(byte[] firstFourBytes) {
        String magic = new String(firstFourBytes, 0, Math.min(4, firstFourBytes.length), ISO_8859_1);
        return magic.equals(ParquetFile.MAGIC);
    }

    /** The columns by their slots. Rows add those that come from the keys of maps, or from lists of lists or of structs. */
    public List<String> names() {
        return row.names();
    }

    /** The fields whose columns only the rows show. */
    public List<String> nestedNames() {
        return assembler.nestedNames();
    }

    public long totalRows() {
        return totalRows;
    }

    /** The rows of each row group. */
    public long[] groupRows() {
        return groupRows.clone();
    }

    /** Makes this row, from 0, the next one. It cannot move back. */
    public void seek(long row) {
        if (row < rowsRead) {
            throw new IllegalArgumentException("Row " + row + " is before row " + rowsRead + ".");
        }
        rowsRead = Math.min(row, totalRows);
        onRow = false;
    }

    /** Only counts. Nothing is read until {@link #row} asks for it. */
    public boolean next() {
        onRow = rowsRead < totalRows;
        rowsRead += onRow ? 1 : 0;
        filled = false;
        return onRow;
    }

    /**
     * The current row, which is without cells before the first and after the last.
     *
     * @throws UncheckedIOException with a failure of the file system
     */
    public TableRow row() throws BadLine {
        if (!onRow) {
            row.clear();
            return row;
        }
        if (!filled) {
            try {
                fill();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        if (fault != null) {
            throw fault;
        }
        return row;
    }

    private void fill() throws IOException {
        while (rowsRead > firstRowOfGroup + groupRows[group]) {
            firstRowOfGroup += groupRows[group++];
        }
        fault = null;
        try {
            assembler.fill(group, rowsRead - 1 - firstRowOfGroup);
        } catch (BadLine e) {
            fault = e;
        } catch (IOException | RuntimeException e) {
            throw explained(e);
        }
        filled = true;
    }

    /** The number of the row after the current one, from 0. */
    public long rowsRead() {
        return rowsRead;
    }

    /** Parquet's decoders meet damage with exceptions of every kind. */
    private BadInputException explained(Exception failure) throws IOException {
        stored.rethrowFailure();
        return failure instanceof BadInputException refusal
                ? refusal
                : new BadInputException(name + ParquetFile.IS_DAMAGED + ".", failure);
    }

    @Override
    public void close() throws IOException {
        stored.close();
    }
}
