package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.LineScanner;
import dev.flinkps.ml.internal.file.TextFile;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.CsvSplitter;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How to read one file, as its first lines show.
 *
 * @param headLines the title and header lines, which hold no example
 * @param resolved the format with what was found out about the label, so that scoring finds the same features
 */
record FileLayout(RecordParser parser, long headLines, RecordFormat resolved) {
    private static final int SAMPLE_LINES = 200;
    private static final int SAMPLE_CHARS = 1 << 22;
    private static final int MOST_TITLE_LINES = 20;

    private record Line(long number, long last, String text) {}

    /** It lies on the lines from {@code number} to {@code last}. */
    private record SampleRow(long number, long last, List<String> cells) {
        long filled() {
            return cells.stream().filter(cell -> !cell.isEmpty()).count();
        }

        List<String> names() {
            List<String> names = new ArrayList<>(cells.stream()
                    .map(cell -> Cells.normalized(cell.replaceFirst("^#\\h+", "")))
                    .toList());
            while (!names.isEmpty() && names.get(names.size() - 1).isEmpty()) {
                names.remove(names.size() - 1);
            }
            return names;
        }
    }

    static FileLayout of(RecordFile.Stored file, RecordFormat format, TextRecords.Opener opener) throws IOException {
        return switch (format.kind()) {
            case "ratings" -> RatingsLayout.of(file.name(), format, opener);
            case "csv" -> ofCsv(file, format, opener);
            case "json" -> ofJson(file, format, opener);
            default -> new FileLayout(format.parser(), 0, format);
        };
    }

    private static FileLayout ofJson(RecordFile.Stored file, RecordFormat format, TextRecords.Opener opener)
            throws IOException {
        try (TextFile text = opener.open(0)) {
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
            JsonColumns.require(file, format, opener);
        }
        return new FileLayout(
                format.schema().isPresent() ? TableParser.json(format, file.partitions()) : format.parser(), 0, format);
    }

    private static FileLayout ofCsv(RecordFile.Stored file, RecordFormat format, TextRecords.Opener opener)
            throws IOException {
        List<Line> sample = new ArrayList<>();
        try (TextFile text = opener.open(0)) {
            LineScanner lines = new LineScanner(text, 0, 0);
            char given = CsvParser.separatorOf(format, CsvParser.ANY_SEPARATOR);
            for (int chars = 0; sample.size() < SAMPLE_LINES && chars < SAMPLE_CHARS && lines.nextRecord(given); ) {
                if (lines.isTooLong() && sample.isEmpty()) {
                    throw new BadInputException(
                            file.name() + ":" + lines.firstLine() + ": the line is longer than the limit of 16 MiB.");
                }
                String line = lines.isTooLong() ? "" : Cells.decode(lines.buffer(), lines.start(), lines.end());
                chars += line.length();
                if (!Cells.trim(line).isEmpty()) {
                    sample.add(new Line(lines.firstLine(), lines.lines(), line));
                }
            }
        }
        char separator = CsvParser.separatorOf(format, likeliestSeparator(sample));
        List<SampleRow> rows = split(sample, separator);
        try {
            return rows.isEmpty()
                    ? new FileLayout((text, start, end) -> null, Long.MAX_VALUE, format)
                    : ofRows(format, rows, separator, file.partitions());
        } catch (BadInputException e) {
            throw new BadInputException(file.name() + ":" + rows.get(0).number + ": " + e.getMessage(), e);
        }
    }

    private static List<SampleRow> split(List<Line> sample, char separator) {
        List<SampleRow> rows = new ArrayList<>();
        for (Line line : sample) {
            try {
                rows.add(new SampleRow(line.number, line.last, CsvSplitter.cellsOf(line.text, separator)));
            } catch (BadLine e) {
                // It fails again, with its line number, when it is read.
                rows.add(new SampleRow(line.number, line.last, List.of(line.text)));
            }
        }
        rows.removeIf(row -> row.filled() == 0);
        return rows;
    }

    /** The one that splits the most lines into the same number of cells. Of equals, the comma comes last. */
    private static char likeliestSeparator(List<Line> sample) {
        char best = ',';
        long most = 0;
        for (char candidate : new char[] {'\t', ';', '|', ','}) {
            List<SampleRow> rows = split(sample, candidate);
            int width = usualWidth(rows);
            long alike = width < 2
                    ? 0
                    : rows.stream().filter(row -> row.cells.size() == width).count();
            best = alike > most ? candidate : best;
            most = Math.max(most, alike);
        }
        return best;
    }

    private static int usualWidth(List<SampleRow> rows) {
        return rows.stream()
                .collect(Collectors.groupingBy(row -> row.cells.size(), Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    private static FileLayout ofRows(
            RecordFormat format, List<SampleRow> rows, char separator, Map<String, String> partitions) {
        int width = usualWidth(rows);
        if (width < 2 && format.labels() != Labels.OPTIONAL && partitions.isEmpty()) {
            throw new BadInputException(
                    "No comma, semicolon, tab or bar separates the cells. Give the setting `separator`, or change the setting `format`.");
        }
        Roles roles = Roles.of(format);
        List<SampleRow> head = rows.subList(0, Math.min(rows.size(), MOST_TITLE_LINES + 1));
        // A title has one cell, even where a spreadsheet has padded it.
        SampleRow first = head.stream()
                .filter(row -> row.filled() > 1 && row.cells.size() >= width - 1)
                .findFirst()
                .orElse(rows.get(0));
        Optional<SampleRow> known = headerBySchema(roles, head, width);
        Optional<SampleRow> header =
                known.or(() -> roles.isByPosition() ? Optional.empty() : headerAmong(head, first, rows, roles));
        List<String> names = format.get("columns").isPresent() && known.isEmpty()
                ? format.names("columns")
                : header.map(SampleRow::names)
                        .orElseGet(() -> roles.isByPosition()
                                ? roles.namesInOrder()
                                : CsvParser.numbered("", width).toList());
        if (format.schema().isEmpty()) {
            return withoutSchema(format, rows, separator, names, header, first);
        }
        // Without a header, a first row with one value is no title.
        long headLines = header.map(SampleRow::last).orElse(format.labels() == Labels.OPTIONAL ? 0 : first.number - 1);
        Map<String, List<String>> cells = new LinkedHashMap<>();
        for (int column = 0; column < names.size(); column++) {
            int at = column;
            cells.put(
                    names.get(at),
                    rows.stream()
                            .filter(row ->
                                    row.number > headLines && at < row.cells.size() && row.cells.size() >= names.size())
                            .map(row -> row.cells.get(at))
                            .toList());
        }
        TableParser.Head shown = new TableParser.Head(
                names,
                header.isPresent()
                        && (known.isPresent() || format.get("columns").isEmpty()),
                separator,
                cells,
                rows.stream().anyMatch(row -> row.last > row.number));
        return new FileLayout(TableParser.csv(format, shown, partitions), headLines, format);
    }

    /** The row that has most of the schema's names. Where the setting `columns` has named them, it must have all of its features. */
    private static Optional<SampleRow> headerBySchema(Roles roles, List<SampleRow> head, int width) {
        List<String> features = roles.schema().columns().stream()
                .filter(column -> column.kind().isFeature())
                .map(Column::name)
                .toList();
        ToLongFunction<SampleRow> matches = row -> row.names().stream()
                .filter(name -> !name.isEmpty() && roles.schema().placeOf(name) >= 0)
                .count();
        return head.stream()
                .filter(row -> roles.schema().isSampled() && !roles.isByPosition() && row.cells.size() >= width - 1)
                .filter(row -> row.names().stream()
                        .anyMatch(name -> roles.schema().placeOf(name) >= 0 && !name.matches("[0-9]*")))
                .filter(row ->
                        roles.format().get("columns").isEmpty() || row.names().containsAll(features))
                .max(Comparator.comparingLong(matches));
    }

    private static Optional<SampleRow> headerAmong(
            List<SampleRow> head, SampleRow first, List<SampleRow> rows, Roles roles) {
        int width = usualWidth(rows);
        List<String> labelNames = roles.labelNames(List.of());
        return head.stream()
                .takeWhile(row -> isAllWords(row) || row.number <= first.number || row.filled() < width - 1)
                .filter(row -> (row.filled() > 1 || width == 1)
                        && row.names().stream().anyMatch(name -> labelNames.contains(name) && !name.matches("[0-9]+")))
                .findFirst()
                .or(() -> Optional.of(first)
                        .filter(row -> isHeader(row, rows)
                                && roles.format().get("columns").isEmpty()));
    }

    private static FileLayout withoutSchema(
            RecordFormat format,
            List<SampleRow> rows,
            char separator,
            List<String> names,
            Optional<SampleRow> header,
            SampleRow first) {
        Roles roles = Roles.of(format);
        char mark = decimalMarkOf(rows, names, roles.listed("ignore", names));
        RecordFormat resolved = header.isPresent() ? format : format.with("columns", String.join(",", names));
        if (header.isEmpty() && format.labels() == Labels.OPTIONAL && names.size() == usualWidth(rows) + 1) {
            List<String> features = names.stream()
                    .filter(name -> !roles.labelNames(List.of()).contains(name))
                    .toList();
            // Or it would be taken for a position.
            return new FileLayout(
                    new CsvParser(format.with("label", "(none)"), features, separator, mark), first.number - 1, format);
        }
        CsvParser parser = new CsvParser(format, names, separator, mark);
        return new FileLayout(
                parser,
                header.map(SampleRow::last).orElse(first.number - 1),
                parser.labelName().map(name -> resolved.with("label", name)).orElse(resolved));
    }

    private static boolean isNumber(String cell) {
        try {
            return !Double.isNaN(Numbers.parse(cell, Numbers.UNKNOWN));
        } catch (BadLine e) {
            return true;
        }
    }

    private static boolean isAllWords(SampleRow row) {
        return row.cells.stream().noneMatch(cell -> isNumber(cell));
    }

    /** A header has no numbers, and none of its names comes again below it. */
    private static boolean isHeader(SampleRow first, List<SampleRow> rows) {
        return isAllWords(first)
                && rows.stream()
                        .filter(row -> row.number > first.number && !row.cells.equals(first.cells))
                        .noneMatch(row -> IntStream.range(0, Math.min(row.cells.size(), first.cells.size()))
                                .anyMatch(i -> !row.cells.get(i).isEmpty()
                                        && row.cells.get(i).equals(first.cells.get(i))));
    }

    private static char decimalMarkOf(List<SampleRow> rows, List<String> names, List<String> ignored) {
        Map<Character, Long> votes = rows.stream()
                .flatMap(row -> IntStream.range(0, row.cells.size())
                        .filter(at -> at >= names.size() || !ignored.contains(names.get(at)))
                        .mapToObj(row.cells::get))
                .limit(10_000)
                .collect(Collectors.groupingBy(Numbers::markOf, Collectors.counting()));
        long lead = votes.getOrDefault(',', 0L) - votes.getOrDefault('.', 0L);
        return lead > 0 ? ',' : lead < 0 ? '.' : Numbers.UNKNOWN;
    }
}
