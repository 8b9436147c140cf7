package dev.flinkps.ml.internal.reader;

import static dev.flinkps.ml.spec.ColumnSettings.ITEM;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.USER;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.parquet.ParquetRows;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.parser.RowReader;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.Partitions;
import dev.flinkps.ml.internal.table.Shapes;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Moves through the rows of a Parquet file. An offset is a row's number, and a part is a row group. */
public final class ParquetRecords implements Records {
    /** Writers put up to 20,000 rows in a page, and a page at the edge of a range is unpacked by two workers. */
    private static final long MOST_ROWS_IN_RANGE = 1 << 17;

    /** Whoever follows the progress records a metric whenever it changes. */
    private static final int ROWS_IN_STEP_OF_PROGRESS = 256;

    public record File(Stored stored, Format format) implements RecordFile {
        private ParquetRows rows() throws IOException {
            return new ParquetRows(
                    stored.name(),
                    stored.opener()::open,
                    stored.bytes(),
                    Roles.of(format).schema());
        }

        @Override
        public Records open(long offset, long lines) throws IOException {
            return new ParquetRecords(this, rows(), offset, 0, Long.MAX_VALUE, 0);
        }

        /** Reads every {@code stripes}-th range of rows, from the offset on. Their length gives all stripes about equally many rows. */
        public Records openRanges(int stripe, int stripes, long offset) throws IOException {
            ParquetRows rows = rows();
            long turns = rows.totalRows() / (MOST_ROWS_IN_RANGE * stripes) + 1;
            long length = rows.totalRows() / (turns * stripes) + 1;
            long period = length * stripes;
            long start = offset / period * period + stripe * length;
            start += offset >= start + length ? period : 0;
            return new ParquetRecords(this, rows, offset, start, start + length, period);
        }

        @Override
        public int parts() throws IOException {
            try (ParquetRows rows = rows()) {
                return Math.max(1, rows.groupRows().length);
            }
        }

        @Override
        public Records openPart(int part, long offset) throws IOException {
            ParquetRows rows = rows();
            long first = Arrays.stream(rows.groupRows(), 0, part).sum();
            return new ParquetRecords(this, rows, Math.max(first, offset), first, first + rows.groupRows()[part], 0);
        }
    }

    private final ParquetRows rows;
    private final Partitions partitions;
    private final Shapes shapes;
    private final RowReader reader;
    private final double bytesPerRow;
    /** How far each range lies after the one before, or 0 if there is only one. */
    private final long period;

    private long start;
    private long end;

    private ParquetRecords(File file, ParquetRows rows, long offset, long start, long end, long period)
            throws IOException {
        this.start = start;
        this.period = period;
        this.rows = rows;
        this.end = end;
        shapes = new Shapes(Roles.of(file.format).schema());
        partitions = new Partitions(file.stored.partitions());
        bytesPerRow = (double) file.stored.bytes() / (double) Math.max(1, rows.totalRows());
        try {
            reader = RowReader.ofTypedValues(file.format);
            requireColumns(file);
            rows.seek(offset);
        } catch (RuntimeException e) {
            rows.close();
            throw e;
        }
    }

    /** The footer does not list the entries of a map or a list, so it is taken to have those that are asked for. */
    private List<String> possibleNames(Roles roles) {
        List<String> nested = rows.nestedNames();
        Stream<String> wanted = Stream.concat(
                roles.schema().columns().stream().map(Column::name),
                Stream.of(LABEL, WEIGHT, USER, ITEM).flatMap(setting -> roles.format().names(setting).stream()));
        return Stream.concat(
                        rows.names().stream(),
                        wanted.filter(name -> nested.stream().anyMatch(outer -> Names.isOrHolds(outer, name))))
                .distinct()
                .toList();
    }

    private void requireColumns(File file) {
        try {
            reader.requireColumns(possibleNames(Roles.of(file.format)), file.stored.partitions());
        } catch (BadInputException e) {
            throw new BadInputException(file.stored.name() + ": " + e.getMessage(), e);
        }
    }

    @Override
    public boolean next() throws IOException {
        if (rows.rowsRead() == end) {
            start += period;
            end += period;
        }
        if (rows.rowsRead() < start) {
            rows.seek(start);
        }
        return rows.rowsRead() < end && rows.next();
    }

    @Override
    public ParsedRecord parse() throws BadLine {
        return reader.read(cells());
    }

    @Override
    public TableRow cells() throws BadLine {
        return partitions.addTo(shapes.of(rows.row()));
    }

    /** Rows are decoded in their order, so there is little left for another thread. */
    @Override
    public Detached detach() throws BadLine {
        ParsedRecord example = parse().copy();
        return unused -> example;
    }

    @Override
    public String excerpt() {
        return "";
    }

    @Override
    public long number() {
        return rows.rowsRead();
    }

    @Override
    public long offset() {
        return rows.rowsRead();
    }

    @Override
    public long lines() {
        return 0;
    }

    @Override
    public long storedBytesRead() {
        long read = rows.rowsRead();
        return Math.round(
                bytesPerRow * (double) (read == rows.totalRows() ? read : read - read % ROWS_IN_STEP_OF_PROGRESS));
    }

    @Override
    public void close() throws IOException {
        rows.close();
    }
}
