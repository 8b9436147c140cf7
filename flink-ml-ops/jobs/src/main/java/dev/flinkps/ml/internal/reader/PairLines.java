package dev.flinkps.ml.internal.reader;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.LineScanner;
import dev.flinkps.ml.internal.table.CsvSplitter;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.JsonRecords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a file of node pairs, without its titles and comments. */
public final class PairLines {
    private static final int MOST_TITLE_LINES = 20;
    private static final int SAMPLE_ROWS = 10_000;
    private static final int SAMPLE_BYTES = 1 << 20;

    /** A line's cells, with its file and number as a message starts with them. */
    public record Row(String file, long line, List<String> cells) {
        /** Empty if the row is shorter. */
        public String cell(int column) {
            return column < cells.size() ? cells.get(column) : "";
        }

        public String place() {
            return file + ":" + line + ": ";
        }
    }

    private final CsvSplitter splitter = CsvSplitter.verbatim();
    private final String file;
    private final LineScanner lines;
    private boolean started;
    private boolean sizeLineIsNext;

    public PairLines(String file, LineScanner lines) {
        this.file = file;
        this.lines = lines;
    }

    /** Takes the first rows. */
    public List<Row> sample() throws IOException {
        List<Row> rows = new ArrayList<>();
        for (long bytes = 0; rows.size() < SAMPLE_ROWS && bytes < SAMPLE_BYTES; bytes += lines.end() - lines.start()) {
            Row row = next();
            if (row == null) {
                break;
            }
            rows.add(row);
        }
        return rows;
    }

    /** Null at the end. */
    @Nullable
    public Row next() throws IOException {
        while (lines.nextWithContent()) {
            List<String> cells = cells();
            if (!cells.isEmpty() && sizeLineIsNext) {
                sizeLineIsNext = false;
            } else if (!cells.isEmpty()) {
                started = true;
                return new Row(file, lines.lines(), cells);
            }
        }
        return null;
    }

    /** Empty for a line without content. */
    private List<String> cells() {
        try {
            String line = lines.text();
            if (line.startsWith("%") || line.matches("(?i)sep=.")) {
                // Matrix Market gives the numbers of rows, columns and entries before the entries.
                sizeLineIsNext |= !started && line.startsWith("%%MatrixMarket");
                return List.of();
            }
            if (!started && JsonRecords.looksLikeJson(line)) {
                throw new BadLine("this is JSON, but each line must start with two names");
            }
            // NetworkX writes an edge's attributes after its ends, with commas between them.
            int attributes = line.indexOf(" {'");
            String bare = attributes > 0 && line.endsWith("}") && line.lastIndexOf(' ', attributes - 1) > 0
                    ? line.substring(0, attributes)
                    : line;
            char separator = Cells.separatorOf(bare, ' ');
            List<String> cells = splitter.cells(
                    separator == ' '
                            ? bare.replaceAll("[\\h\\u200b\\u001a]+", " ").strip()
                            : bare,
                    separator);
            boolean title = !started
                    && lines.lines() <= MOST_TITLE_LINES
                    && cells.get(0).matches(".*\\p{L}.*")
                    && cells.stream().skip(1).allMatch(String::isEmpty);
            if (title || cells.stream().allMatch(String::isEmpty)) {
                return List.of();
            }
            return separator == '\t'
                    ? cells.stream().filter(cell -> !cell.isEmpty()).toList()
                    : cells;
        } catch (BadLine e) {
            throw new BadInputException(file + ":" + lines.lines() + ": " + e.getMessage() + ".", e);
        }
    }
}
