package dev.flinkps.ml.internal.reader;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.LineScanner;
import dev.flinkps.ml.internal.file.TextFile;
import dev.flinkps.ml.internal.table.CsvSplitter;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The first lines of a file of separated values, without the blank ones, and what they show of its spelling. */
record FirstLines(List<Line> lines) {
    static final int MOST_TITLE_LINES = 20;

    private static final int SAMPLE_LINES = 200;
    private static final int SAMPLE_CHARS = 1 << 22;

    /** With quoted line breaks, it lies on the lines from {@code number} to {@code last}. */
    record Line(long number, long last, String text) {}

    record Row(long number, long last, List<String> cells) {
        long filled() {
            return cells.stream().filter(cell -> !cell.isEmpty()).count();
        }

        /** The names that it has, if it is a header. */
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

    static FirstLines of(RecordFile.Stored file, char separator) throws IOException {
        List<Line> sample = new ArrayList<>();
        try (TextFile text = file.text(0)) {
            LineScanner lines = new LineScanner(text, 0, 0);
            for (int chars = 0; sample.size() < SAMPLE_LINES && chars < SAMPLE_CHARS && lines.nextRecord(separator); ) {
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
        return new FirstLines(sample);
    }

    /** Those that have a value. */
    List<Row> rows(CsvSplitter splitter, char separator) {
        List<Row> rows = new ArrayList<>();
        for (Line line : lines) {
            try {
                rows.add(new Row(line.number, line.last, splitter.cells(line.text, separator)));
            } catch (BadLine e) {
                // It fails again, with its line number, when it is read.
                rows.add(new Row(line.number, line.last, List.of(line.text)));
            }
        }
        rows.removeIf(row -> row.filled() == 0);
        return rows;
    }

    /** The one that splits the most lines into the same number of cells. Of equals, the comma comes last. */
    char likeliestSeparator(CsvSplitter splitter) {
        char best = ',';
        long most = 0;
        for (char candidate : new char[] {'\t', ';', '|', ','}) {
            List<Row> rows = rows(splitter, candidate);
            int width = usualWidth(rows);
            long alike = width < 2
                    ? 0
                    : rows.stream().filter(row -> row.cells.size() == width).count();
            best = alike > most ? candidate : best;
            most = Math.max(most, alike);
        }
        return best;
    }

    static int usualWidth(List<Row> rows) {
        return rows.stream()
                .collect(Collectors.groupingBy(row -> row.cells.size(), Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    static char decimalMarkOf(List<Row> rows, IntPredicate columns) {
        Map<Character, Long> votes = rows.stream()
                .flatMap(row ->
                        IntStream.range(0, row.cells.size()).filter(columns).mapToObj(row.cells::get))
                .limit(10_000)
                .collect(Collectors.groupingBy(Numbers::markOf, Collectors.counting()));
        long lead = votes.getOrDefault(',', 0L) - votes.getOrDefault('.', 0L);
        return lead > 0 ? ',' : lead < 0 ? '.' : Numbers.UNKNOWN;
    }
}
