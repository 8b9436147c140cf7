package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.parser.NumberedNames;
import dev.flinkps.ml.internal.reader.PairLayout;
import dev.flinkps.ml.internal.reader.PairLines.Row;
import dev.flinkps.ml.internal.text.BadLine;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the graph files that have two names at the start of each line, and yet are no lists of edges. */
final class EdgeChecks {
    private static final String ADVICE = " Write one edge on each line: only the first two names of a line are read.";
    private static final Pattern WHOLE = Pattern.compile("[0-9]++");
    private static final Pattern LIST_OF_NUMBERS = Pattern.compile("\\[?[0-9]++(?:[ ,;|]++[0-9]++)++]?");
    private static final Pattern HEX_LIKE_NUMBER = Pattern.compile("[0-9]++[eE][0-9]++");
    private static final int MOST_HEX_NAMES = 100_000;
    private static final int ROWS_THAT_SHOW_A_HABIT = 5;

    private final Consumer<String> warnings;
    private final Long2ObjectOpenHashMap<String> hexNames = new Long2ObjectOpenHashMap<>();

    EdgeChecks(Consumer<String> warnings) {
        this.warnings = warnings;
    }

    /** Takes a file's first rows. */
    void checkShape(List<Row> sample, PairLayout layout) {
        List<Row> rows = sample.stream()
                .filter(row -> !row.cells().equals(layout.header()))
                .toList();
        if (rows.isEmpty() || layout.to() > 1) {
            return;
        }
        for (Row row : rows) {
            if (holdsList(row)) {
                throw new BadInputException(row.place() + "this is a node with a list of its neighbours." + ADVICE);
            }
        }
        // A header that names the further columns says that they are no neighbours.
        if (layout.header().size() <= 2 && rows.stream().allMatch(EdgeChecks::hasOnlyNamesOfOneKind)) {
            checkLengths(rows);
        }
        Row first = rows.get(0);
        // R leaves the numbers of its rows without a heading, and so does pandas between tabs.
        if (!layout.header().isEmpty()
                && first.cells().size() == layout.header().size() + 1
                && countsUp(rows)) {
            throw new BadInputException(
                    first.place()
                            + "the first column counts up, and the header has one name too few. If it numbers the rows, remove it. If it holds nodes, name all columns.");
        }
        if (rows.size() > ROWS_THAT_SHOW_A_HABIT
                && first.cell(1).equals(String.valueOf(rows.size() - 1))
                && countsNodes(rows)) {
            warnings.accept(first.place()
                    + "this is taken for an edge. If it counts the nodes and the edges, put # before it.");
        }
    }

    private static boolean countsUp(List<Row> rows) {
        int start = rows.get(0).cell(0).equals("0") ? 0 : 1;
        return IntStream.range(0, rows.size()).allMatch(i -> rows.get(i).cell(0).equals(String.valueOf(start + i)));
    }

    /** As in "1: 2 3", or with a tab before "2,3". A number such as 1,000 is one node. */
    private static boolean holdsList(Row row) {
        return row.cell(0).matches("[0-9]+:")
                || (WHOLE.matcher(row.cell(0)).matches()
                        && LIST_OF_NUMBERS.matcher(row.cell(1)).matches()
                        && !NumberedNames.GROUPED.matcher(row.cell(1)).matches())
                || row.cell(0).matches("[0-9]+: [0-9]+");
    }

    /** Its cells up to a comment or to NetworkX's attributes. */
    private static List<String> namesIn(Row row) {
        return row.cells().stream()
                .takeWhile(cell -> !cell.startsWith("#") && !cell.equals("{}"))
                .filter(cell -> !cell.isEmpty())
                .toList();
    }

    /** A fraction, or a number after two words, is a weight. */
    private static boolean hasOnlyNamesOfOneKind(Row row) {
        List<String> names = namesIn(row);
        return names.stream().allMatch(WHOLE.asMatchPredicate())
                || names.stream().allMatch(name -> name.chars().anyMatch(Character::isLetter))
                || names.size() <= 2;
    }

    private void checkLengths(List<Row> rows) {
        List<Integer> lengths = rows.stream()
                .map(row -> namesIn(row).size())
                .filter(length -> length > 1)
                .distinct()
                .sorted()
                .toList();
        int longest = lengths.isEmpty() ? 0 : lengths.get(lengths.size() - 1);
        if (longest <= 2) {
            return;
        }
        String place = rows.stream()
                .filter(row -> namesIn(row).size() == longest)
                .findFirst()
                .orElseThrow()
                .place();
        boolean lineForEachNode =
                rows.stream().map(row -> row.cell(0)).distinct().count() == rows.size();
        if (lengths.size() > 1 && lineForEachNode) {
            throw new BadInputException(place + "this is an adjacency list, with " + lengths.get(0) + " to " + longest
                    + " names on a line." + ADVICE);
        }
        if (lengths.size() > 1 || (lineForEachNode && longest > 3)) {
            warnings.accept(place + "this line has " + longest + " names. Is this an adjacency list?" + ADVICE);
        }
    }

    /** Whether no node has a higher number than the first line starts with, and the last has about that. */
    private static boolean countsNodes(List<Row> rows) {
        long highest = rows.stream()
                .skip(1)
                .flatMap(row -> row.cells().stream().limit(2))
                .mapToLong(NodePairs::keyOf)
                .max()
                .orElseThrow();
        long count = NodePairs.keyOf(rows.get(0).cell(0));
        return count == highest || count == highest + 1;
    }

    /** Saved embeddings are found by the keys of their nodes, so a hexadecimal name that reads as a number keeps that key. */
    void checkName(String name) {
        if ((name.indexOf('e') < 0 && name.indexOf('E') < 0)
                || hexNames.size() >= MOST_HEX_NAMES
                || !HEX_LIKE_NUMBER.matcher(name).matches()) {
            return;
        }
        String other = hexNames.put(NodePairs.keyOf(name), name);
        if (other != null && !other.equalsIgnoreCase(name)) {
            throw new BadInputException(
                    BadLine.quoted(other) + " and " + BadLine.quoted(name)
                            + " are the same number, and so would be one node. If the names are hexadecimal, put a letter before each. If not, spell them alike.");
        }
    }
}
