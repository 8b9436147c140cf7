package dev.flinkps.ml.internal.reader;

import static dev.flinkps.ml.spec.ColumnSettings.COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.RatingsColumns;
import dev.flinkps.ml.internal.parser.RatingsParser;
import dev.flinkps.ml.internal.reader.FirstLines.Line;
import dev.flinkps.ml.internal.reader.FirstLines.Row;
import dev.flinkps.ml.internal.table.CsvSplitter;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.JsonRecords;
import dev.flinkps.ml.internal.text.Quotes;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds how to read a file of ratings from its first lines. */
final class RatingsLayout {
    /** Seconds or milliseconds from 1970, for the years 1995 to 2033. */
    private static final Pattern EPOCH_TIME = Pattern.compile("(?:[89]|1[0-9])[0-9]{8}(?:[0-9]{3})?(?:\\.[0-9]+)?");

    private RatingsLayout() {}

    static FileLayout of(RecordFile.Stored file, Format format) throws IOException {
        List<Line> sample = FirstLines.of(file, Quotes.ANY_SEPARATOR).lines();
        Line content = sample.stream()
                .filter(line -> !line.text().startsWith("#"))
                .findFirst()
                .orElse(new Line(0, 0, ""));
        if (sample.isEmpty() || JsonRecords.looksLikeJson(content.text())) {
            return new FileLayout(RatingsParser.ofJsonLines(format), 0, format);
        }
        try {
            return ofCells(format, sample);
        } catch (BadInputException e) {
            throw new BadInputException(file.name() + ":" + sample.get(0).number() + ": " + e.getMessage(), e);
        }
    }

    private static FileLayout ofCells(Format format, List<Line> sample) {
        CsvSplitter splitter = CsvSplitter.verbatim();
        char separator = format.separator(new FirstLines(sample).likeliestSeparator(splitter));
        List<Row> rows = sample.stream()
                .map(line -> new Row(line.number(), line.last(), cellsOf(splitter, line, separator)))
                .toList();
        int first = firstAfterTitles(sample, rows, separator);
        boolean header = RatingsParser.isHeader(rows.get(first).names());
        List<String> names = format.has(COLUMNS) || !header
                ? format.names(COLUMNS)
                : rows.get(first).names();
        if (names.isEmpty() && !format.has(LABEL) && !format.isOnlyScored()) {
            refuseTimes(
                    rows.subList(first, rows.size()),
                    RatingsColumns.of(format, names).rating());
        }
        // Without a header, the empty rows that come first are rows to score too.
        while (!header
                && format.isOnlyScored()
                && first > 0
                && rows.get(first - 1).filled() == 0) {
            first--;
        }
        return new FileLayout(
                new RatingsParser(format, names, separator, FirstLines.decimalMarkOf(rows, column -> true)),
                header ? sample.get(first).number() : sample.get(first).number() - 1,
                format);
    }

    /** Titles and comments have one cell, or no separator where the other lines have one. */
    private static int firstAfterTitles(List<Line> sample, List<Row> rows, char separator) {
        long separated = sample.stream()
                .filter(line -> line.text().indexOf(separator) >= 0)
                .count();
        return IntStream.range(0, Math.min(rows.size(), FirstLines.MOST_TITLE_LINES + 1))
                .filter(i -> !sample.get(i).text().startsWith("# ")
                        || RatingsColumns.namesUserAndItem(rows.get(i).names()))
                .filter(i -> rows.get(i).filled() > 1)
                .filter(i ->
                        2 * separated <= sample.size() || sample.get(i).text().indexOf(separator) >= 0)
                .findFirst()
                .orElse(0);
    }

    private static void refuseTimes(List<Row> rows, int rating) {
        List<String> ratings = rows.stream()
                .map(Row::cells)
                .filter(row -> rating < row.size() && !row.get(rating).isEmpty())
                .map(row -> row.get(rating))
                .toList();
        if (!ratings.isEmpty() && ratings.stream().allMatch(EPOCH_TIME.asMatchPredicate())) {
            throw new BadInputException(
                    "Column " + (rating + 1) + " holds times, such as " + BadLine.quoted(ratings.get(0))
                            + ", and no ratings. Give the position of the rating with the setting `label`, even if it is this one.");
        }
    }

    private static List<String> cellsOf(CsvSplitter splitter, Line line, char separator) {
        try {
            return RatingsParser.cellsOf(splitter, line.text().replaceFirst("^#\\h+", ""), separator);
        } catch (BadLine e) {
            // It fails again, with its line number, when it is read.
            return List.of("", "");
        }
    }
}
