package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.LineScanner;
import dev.flinkps.ml.internal.file.TextFile;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds how to read a file of ratings from its first lines. */
final class RatingsLayout {
    private static final int SAMPLE_LINES = 200;
    private static final int SAMPLE_CHARS = 1 << 22;
    private static final int MOST_TITLE_LINES = 20;
    /** Seconds or milliseconds from 1970, for the years 1995 to 2033. */
    private static final Pattern EPOCH_TIME = Pattern.compile("(?:[89]|1[0-9])[0-9]{8}(?:[0-9]{3})?(?:\\.[0-9]+)?");

    private record Line(long number, String text) {}

    private RatingsLayout() {}

    static FileLayout of(String file, RecordFormat format, TextRecords.Opener opener) throws IOException {
        List<Line> sample = sample(opener);
        Line content = sample.stream()
                .filter(line -> !line.text.startsWith("#"))
                .findFirst()
                .orElse(new Line(0, ""));
        if (sample.isEmpty() || JsonRating.looksLikeJson(content.text)) {
            return new FileLayout(RatingsParser.ofJsonLines(format), 0, format);
        }
        try {
            return ofCells(format, sample);
        } catch (BadInputException e) {
            throw new BadInputException(file + ":" + sample.get(0).number + ": " + e.getMessage(), e);
        }
    }

    private static List<Line> sample(TextRecords.Opener opener) throws IOException {
        List<Line> sample = new ArrayList<>();
        try (TextFile text = opener.open(0)) {
            LineScanner lines = new LineScanner(text, 0, 0);
            for (int chars = 0;
                    sample.size() < SAMPLE_LINES
                            && chars < SAMPLE_CHARS
                            && lines.nextRecord(CsvParser.ANY_SEPARATOR); ) {
                String line = Cells.decode(lines.buffer(), lines.start(), lines.end());
                chars += line.length();
                if (!Cells.trim(line).isEmpty()) {
                    sample.add(new Line(lines.firstLine(), line));
                }
            }
        }
        return sample;
    }

    private static FileLayout ofCells(RecordFormat format, List<Line> sample) {
        char separator = CsvParser.separatorOf(format, likeliestSeparator(sample));
        List<List<String>> rows =
                sample.stream().map(line -> cellsOf(line, separator)).toList();
        int first = firstAfterTitles(sample, rows, separator);
        boolean header = RatingsParser.isHeader(namesIn(rows.get(first)));
        List<String> names =
                format.get("columns").isPresent() || !header ? format.names("columns") : namesIn(rows.get(first));
        if (names.isEmpty() && format.get("label").isEmpty() && format.labels() != Labels.OPTIONAL) {
            refuseTimes(
                    rows.subList(first, rows.size()),
                    RatingsColumns.of(format, names).rating());
        }
        // Without a header, the empty rows that come first are rows to score too.
        while (!header && format.labels() == Labels.OPTIONAL && first > 0 && filled(rows.get(first - 1)) == 0) {
            first--;
        }
        return new FileLayout(
                new RatingsParser(format, names, separator, decimalMarkOf(rows)),
                header ? sample.get(first).number : sample.get(first).number - 1,
                format);
    }

    /** Titles and comments have one cell, or no separator where the other lines have one. */
    private static int firstAfterTitles(List<Line> sample, List<List<String>> rows, char separator) {
        long separated = sample.stream()
                .filter(line -> line.text.indexOf(separator) >= 0)
                .count();
        return IntStream.range(0, Math.min(rows.size(), MOST_TITLE_LINES + 1))
                .filter(i ->
                        !sample.get(i).text.startsWith("# ") || RatingsColumns.namesUserAndItem(namesIn(rows.get(i))))
                .filter(i -> filled(rows.get(i)) > 1)
                .filter(i ->
                        2 * separated <= sample.size() || sample.get(i).text.indexOf(separator) >= 0)
                .findFirst()
                .orElse(0);
    }

    private static void refuseTimes(List<List<String>> rows, int rating) {
        List<String> ratings = rows.stream()
                .filter(row -> rating < row.size() && !row.get(rating).isEmpty())
                .map(row -> row.get(rating))
                .toList();
        if (!ratings.isEmpty() && ratings.stream().allMatch(EPOCH_TIME.asMatchPredicate())) {
            throw new BadInputException(
                    "Column " + (rating + 1) + " holds times, such as " + BadLine.quoted(ratings.get(0))
                            + ", and no ratings. Give the position of the rating with the setting `label`, even if it is this one.");
        }
    }

    private static List<String> cellsOf(Line line, char separator) {
        try {
            return RatingsParser.cellsOf(line.text.replaceFirst("^#\\h+", ""), separator);
        } catch (BadLine e) {
            // It fails again, with its line number, when it is read.
            return List.of("", "");
        }
    }

    private static long filled(List<String> cells) {
        return cells.stream().filter(cell -> !cell.isEmpty()).count();
    }

    private static List<String> namesIn(List<String> cells) {
        List<String> names = cells.stream()
                .map(cell -> Cells.normalized(cell.replaceFirst("^#\\h+", "")))
                .toList();
        int count = names.size();
        while (count > 0 && names.get(count - 1).isEmpty()) {
            count--;
        }
        return names.subList(0, count);
    }

    /** The one that splits the most lines into the same number of cells. Of equals, the comma comes last. */
    private static char likeliestSeparator(List<Line> sample) {
        char best = ',';
        long most = 0;
        for (char candidate : new char[] {'\t', ';', '|', ','}) {
            long alike = sample.stream()
                    .map(line -> widthOf(line, candidate))
                    .filter(width -> width > 0)
                    .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()))
                    .entrySet()
                    .stream()
                    .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                    .filter(usual -> usual.getKey() > 1)
                    .map(Map.Entry::getValue)
                    .orElse(0L);
            best = alike > most ? candidate : best;
            most = Math.max(most, alike);
        }
        return best;
    }

    /** 0 for a row of empty cells. */
    private static int widthOf(Line line, char separator) {
        try {
            List<String> cells = Cells.split(line.text, separator);
            return filled(cells) == 0 ? 0 : cells.size();
        } catch (BadLine e) {
            return 1;
        }
    }

    private static char decimalMarkOf(List<List<String>> rows) {
        Map<Character, Long> votes = rows.stream()
                .flatMap(List::stream)
                .limit(10_000)
                .collect(Collectors.groupingBy(Numbers::markOf, Collectors.counting()));
        long lead = votes.getOrDefault(',', 0L) - votes.getOrDefault('.', 0L);
        return lead > 0 ? ',' : lead < 0 ? '.' : Numbers.UNKNOWN;
    }
}
