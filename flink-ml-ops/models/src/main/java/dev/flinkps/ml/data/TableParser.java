package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.table.CsvSplitter;
import dev.flinkps.ml.internal.table.JsonSplitter;
import dev.flinkps.ml.internal.table.Partitions;
import dev.flinkps.ml.internal.table.RowSplitter;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import dev.flinkps.ml.internal.text.Quotes;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Reads lines or messages by a schema. */
class TableParser implements RecordParser {
    private final RowSplitter splitter;
    private final Partitions partitions;
    private final RowReader reader;
    private @Nullable ExpectedColumns expected;
    private int names;

    private TableParser(RowSplitter splitter, Map<String, String> partitions, RowReader reader) {
        this.splitter = splitter;
        this.partitions = new Partitions(partitions);
        this.reader = reader;
    }

    static RecordParser json(RecordFormat format, Map<String, String> partitions) {
        return new TableParser(
                new JsonSplitter(format.names("ignore"), Roles.of(format).schema()),
                partitions,
                RowReader.ofTypedValues(format));
    }

    /** For records that stand alone. Their columns are those that were named, or else those of the schema. */
    static RecordParser csv(RecordFormat format) {
        boolean criteo = format.kind().equals("criteo");
        List<String> names = criteo
                ? CsvParser.CRITEO_COLUMNS
                : format.get("columns").isPresent()
                        ? format.names("columns")
                        : Roles.of(format).namesInOrder();
        return csv(
                format,
                new Head(
                        names,
                        false,
                        CsvParser.separatorOf(format, criteo ? '\t' : Quotes.ANY_SEPARATOR),
                        Map.of(),
                        false),
                Map.of());
    }

    /**
     * What the first lines of a file of separated values show.
     *
     * @param cells the first ones of each column
     */
    record Head(
            List<String> names,
            boolean hasHeader,
            char separator,
            Map<String, List<String>> cells,
            boolean hasLineBreaks) {}

    static RecordParser csv(RecordFormat format, Head head, Map<String, String> partitions) {
        RowReader reader = new RowReader(format, head.separator, head.cells);
        if (!head.names.isEmpty()) {
            reader.requireColumns(head.names, partitions);
        }
        // Data that is only scored may come without its label, and Criteo's test files do.
        boolean labelMayLack = !head.hasHeader
                && (format.labels() == Labels.OPTIONAL
                        || (format.kind().equals("criteo") && format.labels() != Labels.BINARY));
        int label = labelMayLack ? Roles.of(format).label(head.names) : -1;
        return new Csv(new CsvSplitter(head.names, head.separator, label), partitions, reader, head, format.labels());
    }

    @Override
    public @Nullable TableRow cells(byte[] text, int start, int end) throws BadLine {
        TableRow row = splitter.split(text, start, end);
        names = row == null ? names : row.names().size();
        return row == null ? null : partitions.addTo(row);
    }

    @Override
    public @Nullable SparseExample parse(byte[] text, int start, int end) throws BadLine {
        TableRow row = cells(text, start, end);
        if (row == null) {
            return null;
        }
        if (expected != null) {
            expected.requireIn(row);
        }
        return reader.read(row);
    }

    @Override
    public void expect(ExpectedColumns columns) {
        expected = columns;
    }

    @Override
    public int namesMet() {
        return names;
    }

    private static final class Csv extends TableParser {
        private final CsvSplitter splitter;
        private final Head head;
        private final Labels labels;

        Csv(CsvSplitter splitter, Map<String, String> partitions, RowReader reader, Head head, Labels labels) {
            super(splitter, partitions, reader);
            this.splitter = splitter;
            this.head = head;
            this.labels = labels;
        }

        @Override
        public boolean isEmpty(byte[] text, int start, int end) {
            int at = Blanks.skip(text, start, end);
            if (at < end && text[at] == '#') {
                return CsvParser.isComment(text, start, end, head.separator, head.names.size());
            }
            // A row of missing values has a prediction, or all later ones would move up.
            return CsvParser.hasOnlySeparators(text, at, end, head.separator)
                    && !(labels == Labels.OPTIONAL
                            && (at < end || head.names.size() > 1)
                            && splitter.isWholeRecord(text, start, end));
        }

        @Override
        public OptionalInt quoteSeparator() {
            return OptionalInt.of(head.separator);
        }

        @Override
        public boolean suitsParts() {
            return !head.hasLineBreaks;
        }

        @Override
        public boolean isWhole(byte[] text, int start, int end) {
            return splitter.isWholeRecord(text, start, end);
        }
    }
}
