package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.LineScanner;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.internal.text.TextFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    private record Line(long number, String text) {}

    private record SampleRow(long number, List<String> cells) {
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

    static FileLayout of(String file, RecordFormat format, RecordScanner.Opener opener) throws IOException {
        if (!format.kind().equals("csv") && !format.kind().equals("ratings")) {
            return new FileLayout(format.parser(), 0, format);
        }
        List<Line> sample = new ArrayList<>();
        try (TextFile text = opener.open(0)) {
            LineScanner lines = new LineScanner(text, 0, 0);
            for (int chars = 0; sample.size() < SAMPLE_LINES && chars < SAMPLE_CHARS && lines.nextLine(); ) {
                String line = Cells.decode(lines.buffer(), lines.start(), lines.end());
                chars += line.length();
                if (!Cells.trim(line).isEmpty()) {
                    sample.add(new Line(lines.lines(), line));
                }
            }
        }
        char separator = CsvParser.separatorOf(format, likeliestSeparator(sample));
        List<SampleRow> rows = split(sample, separator);
        try {
            return rows.isEmpty()
                    ? new FileLayout((text, start, end) -> null, Long.MAX_VALUE, format)
                    : format.kind().equals("ratings")
                            ? ofRatings(format, sample, separator)
                            : ofRows(format, rows, separator);
        } catch (BadInputException e) {
            throw new BadInputException(file + ":" + rows.get(0).number + ": " + e.getMessage(), e);
        }
    }

    private static List<SampleRow> split(List<Line> sample, char separator) {
        List<SampleRow> rows = new ArrayList<>();
        for (Line line : sample) {
            try {
                rows.add(new SampleRow(line.number, Cells.split(line.text, separator)));
            } catch (BadLine e) {
                // It fails again, with its line number, when it is read.
                rows.add(new SampleRow(line.number, List.of(line.text)));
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

    private static FileLayout ofRows(RecordFormat format, List<SampleRow> rows, char separator) {
        int width = usualWidth(rows);
        if (width < 2 && format.labels() != Labels.OPTIONAL) {
            throw new BadInputException(
                    "No comma, semicolon, tab or bar separates the cells. Give --separator, or another --format.");
        }
        char mark = decimalMarkOf(rows);
        List<SampleRow> head = rows.subList(0, Math.min(rows.size(), MOST_TITLE_LINES + 1));
        // A title has one cell, even where a spreadsheet has padded it.
        SampleRow first = head.stream()
                .filter(row -> row.filled() > 1 && row.cells.size() >= width - 1)
                .findFirst()
                .orElse(rows.get(0));
        List<String> labelNames = format.get("label").isPresent() ? format.names("label") : NamedFeatures.USUAL_LABELS;
        Optional<SampleRow> header = head.stream()
                .takeWhile(row -> isAllWords(row, mark) || row.number <= first.number || row.filled() < width - 1)
                .filter(row -> row.filled() > 1
                        && row.names().stream().anyMatch(name -> labelNames.contains(name) && !name.matches("[0-9]+")))
                .findFirst()
                .or(() -> Optional.of(first)
                        .filter(row -> isHeader(row, rows, mark)
                                && format.get("columns").isEmpty()));
        List<String> names = format.get("columns").isPresent()
                ? format.names("columns")
                : header.map(SampleRow::names)
                        .orElseGet(() -> CsvParser.numbered("", width).toList());
        RecordFormat resolved = header.isPresent() ? format : format.with("columns", String.join(",", names));
        if (header.isEmpty() && format.labels() == Labels.OPTIONAL && names.size() == width + 1) {
            names = names.stream().filter(name -> !labelNames.contains(name)).toList();
            // Or it would be taken for a position.
            return new FileLayout(
                    new CsvParser(format.with("label", "(none)"), names, separator, mark), first.number - 1, format);
        }
        CsvParser parser = new CsvParser(format, names, separator, mark);
        return new FileLayout(
                parser,
                header.map(SampleRow::number).orElse(first.number - 1),
                parser.labelName().map(name -> resolved.with("label", name)).orElse(resolved));
    }

    private static FileLayout ofRatings(RecordFormat format, List<Line> sample, char separator) {
        List<SampleRow> rows = new ArrayList<>();
        for (Line line : sample) {
            try {
                rows.add(new SampleRow(
                        line.number, RatingsParser.cellsOf(line.text.replaceFirst("^#\\h+", ""), separator)));
            } catch (BadLine e) {
                // It fails again, with its line number, when it is read.
                rows.add(new SampleRow(line.number, List.of("", "")));
            }
        }
        boolean separated = sample.stream()
                                .filter(line -> line.text.indexOf(separator) >= 0)
                                .count()
                        * 2
                > sample.size();
        // Titles and comments come first. They have one cell, or no separator where the other lines have one.
        SampleRow first = IntStream.range(0, Math.min(rows.size(), MOST_TITLE_LINES + 1))
                .filter(i -> !sample.get(i).text.startsWith("# ")
                        || RatingsParser.namesUserAndItem(rows.get(i).names()))
                .filter(i -> rows.get(i).filled() > 1
                        && (!separated || sample.get(i).text.indexOf(separator) >= 0))
                .mapToObj(rows::get)
                .findFirst()
                .orElse(rows.get(0));
        boolean header = RatingsParser.isHeader(first.names());
        return new FileLayout(
                new RatingsParser(
                        format,
                        format.get("columns").isPresent() || !header ? format.names("columns") : first.names(),
                        separator,
                        decimalMarkOf(rows)),
                first.number - (header ? 0 : 1),
                format);
    }

    private static boolean isNumber(String cell, char mark) {
        try {
            return !Double.isNaN(Numbers.parse(cell, mark));
        } catch (BadLine e) {
            return true;
        }
    }

    private static boolean isAllWords(SampleRow row, char mark) {
        return row.cells.stream().noneMatch(cell -> isNumber(cell, mark));
    }

    /** A header has no numbers, and none of its names comes again below it. */
    private static boolean isHeader(SampleRow first, List<SampleRow> rows, char mark) {
        return isAllWords(first, mark)
                && rows.stream()
                        .filter(row -> row.number > first.number && !row.cells.equals(first.cells))
                        .noneMatch(row -> IntStream.range(0, Math.min(row.cells.size(), first.cells.size()))
                                .anyMatch(i -> !row.cells.get(i).isEmpty()
                                        && row.cells.get(i).equals(first.cells.get(i))));
    }

    private static char decimalMarkOf(List<SampleRow> rows) {
        Map<Character, Long> votes = rows.stream()
                .flatMap(row -> row.cells.stream())
                .limit(10_000)
                .collect(Collectors.groupingBy(Numbers::markOf, Collectors.counting()));
        long lead = votes.getOrDefault(',', 0L) - votes.getOrDefault('.', 0L);
        return lead > 0 ? ',' : lead < 0 ? '.' : Numbers.UNKNOWN;
    }
}
