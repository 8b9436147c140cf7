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
final class ParquetRecords implements Records {
    record File(Stored stored, Format format) implements RecordFile {
        private ParquetRows rows() throws IOException {
            return new ParquetRows(
                    stored.name(),
                    stored.opener()::open,
                    stored.bytes(),
                    Roles.of(format).schema());
        }

        @Override
        public Records open(long offset, long lines) throws IOException {
            return new ParquetRecords(this, rows(), offset, Long.MAX_VALUE);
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
            return new ParquetRecords(this, rows, Math.max(first, offset), first + rows.groupRows()[part]);
        }
    }

    private final ParquetRows rows;
    private final Partitions partitions;
    private final Shapes shapes;
    private final RowReader reader;
    private final double bytesPerRow;
    private final long end;

    private ParquetRecords(File file, ParquetRows rows, long first, long end) throws IOException {
        this.rows = rows;
        this.end = end;
        shapes = new Shapes(Roles.of(file.format).schema());
        partitions = new Partitions(file.stored.partitions());
        bytesPerRow = (double) file.stored.bytes()
                / (double) Math.max(1, Arrays.stream(rows.groupRows()).sum());
        try {
            reader = RowReader.ofTypedValues(file.format);
            requireColumns(file);
            rows.seek(first);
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
        return Math.round(bytesPerRow * (double) rows.rowsRead());
    }

    @Override
    public void close() throws IOException {
        rows.close();
    }
}
