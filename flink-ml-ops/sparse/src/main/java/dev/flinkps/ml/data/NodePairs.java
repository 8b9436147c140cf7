package dev.flinkps.ml.data;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.LineScanner;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.internal.text.TextFile;
import dev.flinkps.table.Keys;
import java.io.IOException;
import java.io.Serializable;
import java.text.Normalizer;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * Lines that each start with two names: the ends of an edge, or a node and its class. They are separated by blanks, a
 * tab, a comma or a semicolon, and further columns are ignored. So are a title, a header line, and comments after # or %.
 */
public final class NodePairs implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Pattern HEADING = Pattern.compile(
            "(?i)(source|src|from|start|target|dst|dest|to|end|node|vertex|id|label|class|category)[ _-]?(node)?[ _-]?(id)?[12]?");
    private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?[0-9]{1,18}(\\.0{1,2})?");
    private static final Pattern GROUPED = Pattern.compile("[1-9][0-9]{0,2}([,. '][0-9]{3}){1,2}");

    private static final int MOST_TITLE_LINES = 20;

    private final InputFiles files;

    private NodePairs(InputFiles files) {
        this.files = files;
    }

    /**
     * A file or a folder, plain or gzip.
     *
     * @throws BadInputException if the path is missing or empty
     */
    public static NodePairs at(String path) throws IOException {
        return new NodePairs(InputFiles.list(path));
    }

    /** A whole number is its own key, even if written as 007 or 1,000, and any other name has that of {@link Keys#of}. */
    public static long keyOf(String name) {
        if (WHOLE_NUMBER.matcher(name).matches()) {
            return Long.parseLong(name.indexOf('.') < 0 ? name : name.substring(0, name.indexOf('.')));
        }
        // A spreadsheet may have given a number thousands separators or an exponent.
        String bare = Normalizer.normalize(name, Normalizer.Form.NFKC);
        double number = Numbers.plain(GROUPED.matcher(bare).matches() ? bare.replaceAll("[^0-9]", "") : bare);
        return number == Math.rint(number) && Math.abs(number) < 0x1p53 ? (long) number : Keys.of(name);
    }

    /** Visits the pairs in order. A bad line fails with its file and line. */
    public void forEach(BiConsumer<String, String> action) throws IOException {
        for (int file = 0; file < files.count(); file++) {
            try (TextFile text = files.open(file, 0)) {
                forEach(files.name(file), new LineScanner(text, 0, 0), action);
            }
        }
    }

    private static void forEach(String file, LineScanner lines, BiConsumer<String, String> action) throws IOException {
        List<String> first = null;
        long count = 0;
        while (lines.nextWithContent()) {
            List<String> pair = pairOf(file, lines, count == 0 && lines.lines() <= MOST_TITLE_LINES);
            if (pair.isEmpty()) {
                continue;
            }
            if (++count == 1) {
                first = pair;
                continue;
            }
            if (count == 2 && !isHeader(requireNonNull(first), pair)) {
                action.accept(first.get(0), first.get(1));
            }
            action.accept(pair.get(0), pair.get(1));
        }
        if (count == 1 && !isHeader(requireNonNull(first), first)) {
            action.accept(first.get(0), first.get(1));
        }
    }

    private static boolean isHeader(List<String> line, List<String> next) {
        return line.stream().allMatch(name -> HEADING.matcher(name).matches())
                || (line.stream().noneMatch(name -> WHOLE_NUMBER.matcher(name).matches())
                        && next.stream()
                                .allMatch(name -> WHOLE_NUMBER.matcher(name).matches()));
    }

    /** Empty for a line without content. */
    private static List<String> pairOf(String file, LineScanner lines, boolean mayBeTitle) {
        try {
            String line = lines.text();
            if (line.startsWith("%") || line.matches("(?i)sep=.")) {
                return List.of();
            }
            char separator = Cells.separatorOf(line, ' ');
            List<String> cells = Cells.split(
                    separator == ' '
                            ? line.replaceAll("[\\h\\u200b\\u001a]+", " ").strip()
                            : line,
                    separator);
            boolean title = mayBeTitle
                    && cells.get(0).matches(".*\\p{L}.*")
                    && cells.stream().skip(1).allMatch(String::isEmpty);
            if (title || cells.stream().allMatch(String::isEmpty)) {
                return List.of();
            }
            if (separator == '\t') {
                cells = cells.stream().filter(cell -> !cell.isEmpty()).toList();
            }
            if (cells.size() < 2
                    || cells.get(0).isEmpty()
                    || cells.get(1).isEmpty()
                    || cells.get(1).startsWith("#")) {
                throw new BadLine(BadLine.quoted(line) + " does not start with two names");
            }
            return cells.subList(0, 2);
        } catch (BadLine e) {
            throw new BadInputException(file + ":" + lines.lines() + ": " + e.getMessage() + ".", e);
        }
    }
}
