package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.LineScanner;
import dev.flinkps.ml.internal.file.TextFile;
import dev.flinkps.ml.internal.parser.NumberedNames;
import dev.flinkps.ml.internal.reader.InputFiles;
import dev.flinkps.ml.internal.reader.PairLayout;
import dev.flinkps.ml.internal.reader.PairLines;
import dev.flinkps.ml.internal.reader.PairLines.Row;
import dev.flinkps.table.Keys;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Lines that each start with two names: the ends of an edge, or a node and its class. They are separated by blanks, a
 * tab, a comma or a semicolon, and further columns are ignored. So are a title, a header line, and comments after # or %.
 * A header may put the names in other columns, as source and target.
 */
public final class NodePairs implements Serializable {
    private static final long serialVersionUID = 1L;

    private final InputFiles files;

    private NodePairs(InputFiles files) {
        this.files = files;
    }

    /**
     * A file or a folder, plain or compressed.
     *
     * @throws BadInputException if the path is missing or empty
     */
    public static NodePairs at(String path) throws IOException {
        return new NodePairs(InputFiles.list(path));
    }

    /** A whole number is its own key, even if written as 007 or 1,000, and any other name has that of {@link Keys#of}. */
    public static long keyOf(String name) {
        return NumberedNames.keyOf(name);
    }

    /** Visits the pairs in order. A bad line fails with its file and line. */
    public void forEach(BiConsumer<String, String> action) throws IOException {
        read(action, warning -> {}, (sample, layout) -> {});
    }

    /**
     * As {@link #forEach}, for the edges of a graph. It tells of what may be misread.
     *
     * @throws BadInputException also for an adjacency list, most of whose edges would be lost
     */
    public void forEachEdge(BiConsumer<String, String> action, Consumer<String> warnings) throws IOException {
        EdgeChecks checks = new EdgeChecks(warnings);
        read(
                (from, to) -> {
                    checks.checkName(from);
                    checks.checkName(to);
                    action.accept(from, to);
                },
                warnings,
                checks::checkShape);
    }

    private void read(
            BiConsumer<String, String> action, Consumer<String> warnings, BiConsumer<List<Row>, PairLayout> check)
            throws IOException {
        for (int file = 0; file < files.count(); file++) {
            try (TextFile text = files.open(file, 0)) {
                PairLines lines = new PairLines(files.name(file), new LineScanner(text, 0, 0));
                List<Row> sample = lines.sample();
                if (sample.isEmpty()) {
                    continue;
                }
                PairLayout layout = PairLayout.of(sample, warnings);
                check.accept(sample, layout);
                sample.forEach(row -> layout.read(row, action));
                for (Row row = lines.next(); row != null; row = lines.next()) {
                    layout.read(row, action);
                }
            }
        }
    }
}
