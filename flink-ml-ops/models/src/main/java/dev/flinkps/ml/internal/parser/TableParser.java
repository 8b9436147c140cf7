package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;

import dev.flinkps.ml.internal.cells.Words;
import dev.flinkps.ml.internal.table.CsvSplitter;
import dev.flinkps.ml.internal.table.JsonSplitter;
import dev.flinkps.ml.internal.table.Partitions;
import dev.flinkps.ml.internal.table.RowSplitter;
import dev.flinkps.ml.internal.table.Spellings;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.internal.text.Quotes;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins a syntax, which yields the cells of a line or a message, to what they mean. */
public class TableParser implements RecordParser {
    static final List<String> CRITEO_COLUMNS = Stream.of(Stream.of("label"), numbered("i", 13), numbered("c", 26))
            .flatMap(names -> names)
            .toList();

    /** Makes features and a label of a record's cells. */
    interface Meaning {
        ParsedRecord read(TableRow row) throws BadLine;

        default @Nullable Words words() {
            return null;
        }

        default @Nullable Spellings spellings() {
            return null;
        }
    }

    private final RowSplitter splitter;
    private final Partitions partitions;
    private final Meaning reader;
    private @Nullable ExpectedColumns expected;
    private int names;

    TableParser(RowSplitter splitter, Map<String, String> partitions, Meaning reader) {
        this.splitter = splitter;
        this.partitions = new Partitions(partitions);
        this.reader = reader;
    }

    public static Stream<String> numbered(String prefix, int count) {
        return IntStream.rangeClosed(1, count).mapToObj(number -> prefix + number);
    }

    public static RecordParser json(Format format, Map<String, String> partitions) {
        RecordParser rows = new TableParser(
                new JsonSplitter(format.names(IGNORE), Roles.of(format).schema()),
                partitions,
                RowReader.ofTypedValues(format));
        return format.is(FormatKind.DEBEZIUM_JSON) ? new DebeziumParser(rows) : rows;
    }

    /** For records that stand alone. Their columns are those that were named, or else those of the schema. */
    public static RecordParser csv(Format format) {
        boolean criteo = format.is(FormatKind.CRITEO);
        List<String> names = criteo
                ? CRITEO_COLUMNS
                : format.has(COLUMNS) ? format.names(COLUMNS) : Roles.of(format).namesInOrder();
        char separator = format.separator(criteo ? '\t' : Quotes.ANY_SEPARATOR);
        return format.schema().isPresent()
                ? csv(format, new Head(names, false, separator, Map.of(), false), Map.of())
                : new UntypedCsv(format, names, separator, criteo ? '.' : Numbers.UNKNOWN).parser();
    }

    /**
     * What the first lines of a file of separated values show.
     *
     * @param cells the first ones of each column
     */
    public record Head(
            List<String> names,
            boolean hasHeader,
            char separator,
            Map<String, List<String>> cells,
            boolean hasLineBreaks) {}

    public static RecordParser csv(Format format, Head head, Map<String, String> partitions) {
        RowReader reader = new RowReader(format, head.separator, head.cells);
        if (!head.names.isEmpty()) {
            reader.requireColumns(head.names, partitions);
        }
        // Data that is only scored may come without its label, and Criteo's test files do.
        boolean labelMayLack = !head.hasHeader
                && (format.isOnlyScored() || (format.is(FormatKind.CRITEO) && format.labels() != LabelRule.BINARY));
        int label = labelMayLack ? Roles.of(format).label(head.names) : -1;
        return new Csv(
                new CsvSplitter(head.names, head.separator, label), partitions, reader, head, format.isOnlyScored());
    }

    @Override
    public @Nullable TableRow cells(byte[] text, int start, int end) throws BadLine {
        TableRow row = splitter.split(text, start, end);
        names = row == null ? names : row.names().size();
        return row == null ? null : partitions.addTo(row);
    }

    @Override
    public @Nullable ParsedRecord parse(byte[] text, int start, int end) throws BadLine {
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
    public @Nullable Words words() {
        return reader.words();
    }

    @Override
    public @Nullable Spellings spellings() {
        return reader.spellings();
    }

    @Override
    public int namesMet() {
        return names;
    }

    static final class Csv extends TableParser {
        private final CsvSplitter splitter;
        private final Head head;
        private final boolean keepsEmptyRows;

        Csv(CsvSplitter splitter, Map<String, String> partitions, Meaning reader, Head head, boolean keepsEmptyRows) {
            super(splitter, partitions, reader);
            this.splitter = splitter;
            this.head = head;
            this.keepsEmptyRows = keepsEmptyRows;
        }

        @Override
        public boolean isEmpty(byte[] text, int start, int end) {
            int at = Blanks.skip(text, start, end);
            if (at < end && text[at] == '#') {
                return Cells.isComment(text, start, end, head.separator, head.names.size());
            }
            // A row of missing values has a prediction, or all later ones would move up.
            return Cells.hasOnlySeparators(text, at, end, head.separator)
                    && !(keepsEmptyRows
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
