package dev.flinkps.ml.internal.reader;

import static dev.flinkps.ml.spec.ColumnSettings.COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.LineScanner;
import dev.flinkps.ml.internal.file.TextFile;
import dev.flinkps.ml.internal.parser.ExpectedColumns;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.parser.RowReader;
import dev.flinkps.ml.internal.parser.TableParser;
import dev.flinkps.ml.internal.parser.UntypedCsv;
import dev.flinkps.ml.internal.reader.FirstLines.Row;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.CsvSplitter;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.internal.text.Quotes;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * How to read one file, as its first lines show.
 *
 * @param headLines the title and header lines, which hold no example
 * @param resolved the format with what was found out about the label, so that scoring finds the same features
 */
public record FileLayout(RecordParser parser, long headLines, Format resolved) {
    private static final int MOST_JSON_LINES = 20_000;

    public static FileLayout of(RecordFile.Stored file, Format format) throws IOException {
        return switch (format.kind()) {
            case RATINGS -> RatingsLayout.of(file, format);
            case CSV -> ofCsv(file, format);
            case JSON, DEBEZIUM_JSON -> ofJson(file, format);
            case PROTOBUF ->
                throw new BadInputException(
                        file.name() + " is a file, but Protobuf is read only from a topic with a schema registry.");
            default -> new FileLayout(format.parser(), 0, format);
        };
    }

    private static FileLayout ofJson(RecordFile.Stored file, Format format) throws IOException {
        try (TextFile text = file.text(0)) {
            LineScanner lines = new LineScanner(text, 0, 0);
            if (lines.nextWithContent() && !lines.isTooLong()) {
                String start = Cells.decode(lines.buffer(), lines.start(), Math.min(lines.end(), lines.start() + 100));
                // Skipping bad lines would leave those objects that happen to fill a line.
                if (start.matches("\\[\\s*(\\{.*)?|\\{\\s*")) {
                    throw new BadInputException(
                            file.name() + " holds " + (start.startsWith("[") ? "a JSON array" : "indented JSON")
                                    + ", but each record must be an object on a line of its own. Convert it with jq -c, or in pandas save it with orient=\"records\", lines=True.");
                }
            }
        }
        if (format.schema().isPresent()) {
            requireJsonColumns(file, format);
            return new FileLayout(TableParser.json(format, file.partitions()), 0, format);
        }
        return new FileLayout(format.parser(), 0, format);
    }

    /**
     * JSON lines have no header, so their first records must show that a file has the columns which a schema expects. It stops as
     * soon as it has met them all, which is usually in the first line.
     */
    private static void requireJsonColumns(RecordFile.Stored file, Format format) throws IOException {
        ExpectedColumns expected = new ExpectedColumns(Roles.of(format));
        RowReader reader = RowReader.ofTypedValues(format);
        // A stream scores the records that have no label.
        boolean needsLabel = format.labels() != format.labels().orNone();
        Predicate<List<String>> areEnough =
                found -> expected.areAllAmong(found) && !(needsLabel && reader.lacksLabel(found));
        List<String> names = List.of();
        if (areEnough.test(names)) {
            return;
        }
        RecordParser parser = TableParser.json(format, file.partitions());
        int records = 0;
        try (TextFile text = file.text(0)) {
            LineScanner lines = new LineScanner(text, 0, 0);
            for (int line = 0; line < MOST_JSON_LINES && lines.nextWithContent(); line++) {
                try {
                    lines.checkLength();
                    TableRow row = parser.cells(lines.buffer(), lines.start(), lines.end());
                    records++;
                    if (row != null && row.names().size() != names.size()) {
                        names = List.copyOf(row.names());
                        if (areEnough.test(names)) {
                            return;
                        }
                    }
                } catch (BadLine e) {
                    // It fails again, with its line number, when it is read.
                }
            }
        }
        try {
            if (needsLabel && records > 0) {
                reader.requireLabel(names);
            }
            expected.requireInRecords(names, records);
        } catch (BadInputException e) {
            throw new BadInputException(file.name() + ": " + e.getMessage(), e);
        }
    }

    private static FileLayout ofCsv(RecordFile.Stored file, Format format) throws IOException {
        FirstLines sample = FirstLines.of(file, format.separator(Quotes.ANY_SEPARATOR));
        CsvSplitter splitter = new CsvSplitter(List.of(), ',', -1);
        char separator = format.separator(sample.likeliestSeparator(splitter));
        List<Row> rows = sample.rows(splitter, separator);
        try {
            return rows.isEmpty()
                    ? new FileLayout((text, start, end) -> null, Long.MAX_VALUE, format)
                    : ofRows(format, rows, separator, file.partitions());
        } catch (BadInputException e) {
            throw new BadInputException(file.name() + ":" + rows.get(0).number() + ": " + e.getMessage(), e);
        }
    }

    private static FileLayout ofRows(Format format, List<Row> rows, char separator, Map<String, String> partitions) {
        int width = FirstLines.usualWidth(rows);
        if (width < 2 && !format.isOnlyScored() && partitions.isEmpty()) {
            throw new BadInputException(
                    "No comma, semicolon, tab or bar separates the cells. Give the setting `separator`, or change the setting `format`.");
        }
        Roles roles = Roles.of(format);
        List<Row> head = rows.subList(0, Math.min(rows.size(), FirstLines.MOST_TITLE_LINES + 1));
        // A title has one cell, even where a spreadsheet has padded it.
        Row first = head.stream()
                .filter(row -> row.filled() > 1 && row.cells().size() >= width - 1)
                .findFirst()
                .orElse(rows.get(0));
        Optional<Row> known = headerBySchema(roles, head, width);
        Optional<Row> header =
                known.or(() -> roles.isByPosition() ? Optional.empty() : headerAmong(head, first, rows, roles));
        List<String> names = format.has(COLUMNS) && known.isEmpty()
                ? format.names(COLUMNS)
                : header.map(Row::names)
                        .orElseGet(() -> roles.isByPosition()
                                ? roles.namesInOrder()
                                : TableParser.numbered("", width).toList());
        if (format.schema().isEmpty()) {
            return withoutSchema(format, rows, separator, names, header, first);
        }
        // Without a header, a first row with one value is no title.
        long headLines = header.map(Row::last).orElse(format.isOnlyScored() ? 0 : first.number() - 1);
        Map<String, List<String>> cells = new LinkedHashMap<>();
        for (int column = 0; column < names.size(); column++) {
            int at = column;
            cells.put(
                    names.get(at),
                    rows.stream()
                            .filter(row -> row.number() > headLines
                                    && at < row.cells().size()
                                    && row.cells().size() >= names.size())
                            .map(row -> row.cells().get(at))
                            .toList());
        }
        TableParser.Head shown = new TableParser.Head(
                names,
                header.isPresent() && (known.isPresent() || !format.has(COLUMNS)),
                separator,
                cells,
                rows.stream().anyMatch(row -> row.last() > row.number()));
        return new FileLayout(TableParser.csv(format, shown, partitions), headLines, format);
    }

    /** The row that has most of the schema's names. Where the setting `columns` has named them, it must have all of its features. */
    private static Optional<Row> headerBySchema(Roles roles, List<Row> head, int width) {
        List<String> features = roles.schema().columns().stream()
                .filter(column -> column.kind().isFeature() && !column.reading().derived())
                .map(Column::name)
                .toList();
        ToLongFunction<Row> matches = row -> row.names().stream()
                .filter(name -> !name.isEmpty() && roles.schema().placeOf(name) >= 0)
                .count();
        return head.stream()
                .filter(row -> roles.schema().isSampled()
                        && !roles.isByPosition()
                        && row.cells().size() >= width - 1)
                .filter(row -> row.names().stream()
                        .anyMatch(name -> roles.schema().placeOf(name) >= 0 && !name.matches("[0-9]*")))
                .filter(row -> !roles.format().has(COLUMNS) || row.names().containsAll(features))
                .max(Comparator.comparingLong(matches));
    }

    private static Optional<Row> headerAmong(List<Row> head, Row first, List<Row> rows, Roles roles) {
        int width = FirstLines.usualWidth(rows);
        List<String> labelNames = roles.labelNames(List.of());
        return head.stream()
                .takeWhile(row -> isAllWords(row) || row.number() <= first.number() || row.filled() < width - 1)
                .filter(row -> (row.filled() > 1 || width == 1)
                        && row.names().stream().anyMatch(name -> labelNames.contains(name) && !name.matches("[0-9]+")))
                .findFirst()
                .or(() -> Optional.of(first)
                        .filter(row -> isHeader(row, rows) && !roles.format().has(COLUMNS)));
    }

    private static FileLayout withoutSchema(
            Format format, List<Row> rows, char separator, List<String> names, Optional<Row> header, Row first) {
        Roles roles = Roles.of(format);
        List<String> ignored = roles.listed(IGNORE, names);
        char mark = FirstLines.decimalMarkOf(rows, at -> at >= names.size() || !ignored.contains(names.get(at)));
        Format resolved = header.isPresent() ? format : format.with(COLUMNS, String.join(",", names));
        if (header.isEmpty() && format.isOnlyScored() && names.size() == FirstLines.usualWidth(rows) + 1) {
            List<String> features = names.stream()
                    .filter(name -> !roles.labelNames(List.of()).contains(name))
                    .toList();
            // This file has no label, so a label that was given as a position must not take the place of a feature.
            return new FileLayout(
                    new UntypedCsv(format.with(LABEL, "(none)"), features, separator, mark).parser(),
                    first.number() - 1,
                    format);
        }
        UntypedCsv columns = new UntypedCsv(format, names, separator, mark);
        return new FileLayout(
                columns.parser(),
                header.map(Row::last).orElse(first.number() - 1),
                columns.labelName().map(name -> resolved.with(LABEL, name)).orElse(resolved));
    }

    private static boolean isNumber(String cell) {
        try {
            return !Double.isNaN(Numbers.parse(cell, Numbers.UNKNOWN));
        } catch (BadLine e) {
            return true;
        }
    }

    private static boolean isAllWords(Row row) {
        return row.cells().stream().noneMatch(cell -> isNumber(cell));
    }

    /** A header has no numbers, and none of its names comes again below it. */
    private static boolean isHeader(Row first, List<Row> rows) {
        return isAllWords(first)
                && rows.stream()
                        .filter(row ->
                                row.number() > first.number() && !row.cells().equals(first.cells()))
                        .noneMatch(row -> IntStream.range(
                                        0,
                                        Math.min(
                                                row.cells().size(),
                                                first.cells().size()))
                                .anyMatch(i -> !row.cells().get(i).isEmpty()
                                        && row.cells()
                                                .get(i)
                                                .equals(first.cells().get(i))));
    }
}
