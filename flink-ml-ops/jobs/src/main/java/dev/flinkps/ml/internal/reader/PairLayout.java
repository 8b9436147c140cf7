package dev.flinkps.ml.internal.reader;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.reader.PairLines.Row;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where a file of node pairs has its two names, as its first rows show.
 *
 * @param header its cells, or none
 */
public record PairLayout(List<String> header, int from, int to) {
    private static final Pattern HEADING = Pattern.compile(
            "(?i)(source|src|from|start|target|dst|dest|to|end|node|vertex|id|label|class|category)[ _-]?(node)?[ _-]?(id)?[12]?");
    /** Words that often head a column of nodes, but could be nodes themselves. */
    private static final Pattern LIKELY_HEADING = Pattern.compile(
            "(?i)(?:(?:source|src|from|target|dst|destination|dest|to|origin|node|vertex|id|name|user|item|friend|follower"
                    + "|followee|followed|parent|child|head|tail|citing|cited|paper|author|sender|receiver|recipient|protein|gene"
                    + "|page|label|class|category|group|community)[ _.-]?){1,3}[12ab]?");

    private static final Pattern SOURCE = Pattern.compile("(?i)(source|src|from)[ _-]?(node)?[ _-]?(id)?");
    private static final Pattern TARGET =
            Pattern.compile("(?i)(target|dst|dest|destination|to)[ _-]?(node)?[ _-]?(id)?");
    private static final int ROWS_THAT_SHOW_A_HABIT = 5;

    /** Takes at least one row. */
    public static PairLayout of(List<Row> sample, Consumer<String> warnings) {
        Row first = sample.get(0);
        int source = indexOf(SOURCE, first);
        int target = indexOf(TARGET, first);
        if (source >= 0 && target >= 0 && Math.max(source, target) > 1 && !hasNumber(first)) {
            return new PairLayout(first.cells(), Math.min(source, target), Math.max(source, target));
        }
        // pandas writes the numbers of the rows first.
        if (first.cells().size() > 2 && first.cell(0).matches("|Unnamed: 0") && countsRows(sample)) {
            return new PairLayout(first.cells(), 1, 2);
        }
        return new PairLayout(startsWithHeader(sample, warnings) ? first.cells() : List.of(), 0, 1);
    }

    private static int indexOf(Pattern name, Row row) {
        return IntStream.range(0, row.cells().size())
                .filter(column -> name.matcher(row.cell(column)).matches())
                .findFirst()
                .orElse(-1);
    }

    private static boolean countsRows(List<Row> sample) {
        return sample.stream().skip(1).allMatch(row -> isNumber(row.cell(0)));
    }

    private static boolean startsWithHeader(List<Row> sample, Consumer<String> warnings) {
        Row first = sample.get(0);
        List<Row> rest = sample.stream()
                .filter(row -> !row.cells().equals(first.cells()))
                .toList();
        Map<String, Long> uses = rest.stream()
                .flatMap(PairLayout::ends)
                .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
        // Above node3 and node4, node1 and node2 are nodes.
        if (ends(first).anyMatch(name -> name.isEmpty() || isNumber(name))
                || ends(first).allMatch(name -> isNumberedLikeOthers(name, uses))) {
            return false;
        }
        boolean comesAgain = ends(first).anyMatch(uses::containsKey);
        boolean headings = ends(first).allMatch(HEADING.asMatchPredicate());
        boolean aboveNumbers = !rest.isEmpty() && ends(rest.get(0)).allMatch(PairLayout::isNumber);
        if (!comesAgain && (headings || aboveNumbers)) {
            return true;
        }
        if (comesAgain && !headings) {
            return false;
        }
        String line = first.place() + BadLine.quoted(String.join(" ", first.cells()));
        if (headings || ends(first).allMatch(LIKELY_HEADING.asMatchPredicate()) || headsNumbers(first, rest)) {
            warnings.accept(line + " is taken for a header. If it is none, write the header source,target above it.");
            return true;
        }
        long connected = rest.stream()
                .filter(row -> ends(row).anyMatch(name -> uses.getOrDefault(name, 0L) > 1))
                .count();
        if (rest.size() > 1
                && connected >= 0.9 * rest.size()
                && ends(first).noneMatch(name -> name.matches(".*[0-9].*"))) {
            warnings.accept(line
                    + " is taken for two nodes, which the next lines do not have. If it is a header, put # before it.");
        }
        return false;
    }

    private static boolean isNumberedLikeOthers(String name, Map<String, Long> others) {
        String stem = name.replaceFirst("[0-9]$", "");
        return stem.length() < name.length()
                && others.keySet().stream()
                        .anyMatch(other -> other.startsWith(stem) && isNumber(other.substring(stem.length())));
    }

    /** Whether it has only words, and one of them stands above nothing but numbers. */
    private static boolean headsNumbers(Row first, List<Row> rest) {
        return !rest.isEmpty()
                && !hasNumber(first)
                && IntStream.range(0, first.cells().size())
                        .filter(column -> column > 1 || rest.size() >= ROWS_THAT_SHOW_A_HABIT)
                        .filter(column ->
                                first.cell(column).matches("(?i)(?!(na|nan|null|none|inf)$)\\p{L}[\\p{L} _.-]*[12]?"))
                        .anyMatch(column -> rest.stream().allMatch(row -> isNumber(row.cell(column))));
    }

    private static Stream<String> ends(Row row) {
        return Stream.of(row.cell(0), row.cell(1));
    }

    private static boolean hasNumber(Row row) {
        return row.cells().stream().anyMatch(PairLayout::isNumber);
    }

    private static boolean isNumber(String cell) {
        return !Double.isNaN(Numbers.plain(cell));
    }

    /** Passes over the header, also where files that were joined repeat it. */
    public void read(Row row, BiConsumer<String, String> action) {
        if (row.cells().equals(header)) {
            return;
        }
        if (row.cell(from).isEmpty() || row.cell(to).isEmpty() || row.cell(to).startsWith("#")) {
            throw new BadInputException(row.place()
                    + BadLine.quoted(Cells.trim(String.join(" ", row.cells())))
                    + (from == 0 && to == 1
                            ? " does not start with two names."
                            : " has no names in columns " + (from + 1) + " and " + (to + 1) + "."));
        }
        action.accept(row.cell(from), row.cell(to));
    }
}
