package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a user, an item and a rating: the first three cells, unless a header names others. */
final class RatingsParser implements RecordParser {
    private static final Pattern USER = Pattern.compile("(user|customer|member|reviewer)[ _-]?(id|name)?|uid");
    private static final Pattern ITEM =
            Pattern.compile("(item|movie|product|book|song|track|article|business)[ _-]?(id|name)?|iid|isbn|asin");
    private static final Pattern RATING = Pattern.compile("(book[ _-]?)?(rating|score|stars|overall)\\b.*");
    private static final int MAX_NAME_CHARS = 1024;

    private final RecordFormat format;
    private final List<String> header;
    private final char separator;
    private final char decimalMark;
    private final int user;
    private final int item;
    private final int rating;
    private final int weight;

    RatingsParser(RecordFormat format, List<String> header, char separator, char decimalMark) {
        this.format = format;
        this.header = header;
        this.separator = separator;
        this.decimalMark = format.decimalMark(decimalMark);
        // A first column without a name holds row numbers.
        int first =
                !header.isEmpty() && (header.get(0).isEmpty() || (header.get(0).equals("id") && header.size() > 3))
                        ? 1
                        : 0;
        weight = column("weight").orElse(-1);
        // Columns that their names do not show are the first ones left over.
        int[] roles = {find(USER), find(ITEM), column("label").orElse(find(RATING))};
        for (int role = 0; role < roles.length; role++) {
            if (roles[role] < 0) {
                roles[role] = IntStream.iterate(first, at -> at + 1)
                        .filter(at -> at != weight && Arrays.stream(roles).noneMatch(taken -> taken == at))
                        .findFirst()
                        .orElseThrow();
            }
        }
        if (Arrays.stream(roles).distinct().count() < roles.length) {
            throw new BadInputException("The rating cannot be the column of the user or the item.");
        }
        user = roles[0];
        item = roles[1];
        rating = roles[2];
    }

    private int find(Pattern name) {
        return IntStream.range(0, header.size())
                .filter(at -> name.matcher(header.get(at)).matches())
                .findFirst()
                .orElse(-1);
    }

    private Optional<Integer> column(String setting) {
        Optional<String> name = format.names(setting).stream().findFirst();
        Optional<Integer> found = name.map(given -> header.contains(given) || !given.matches("[1-9][0-9]{0,4}")
                ? header.indexOf(given)
                : Integer.parseInt(given) - 1);
        if (found.orElse(0) < 0
                && (setting.equals("weight") ? format.needsWeights() : format.labels() != Labels.OPTIONAL)) {
            throw new BadInputException(
                    "There is no " + setting + " column " + BadLine.quoted(name.orElseThrow()) + ".");
        }
        return found;
    }

    static boolean namesUserAndItem(List<String> cells) {
        return cells.stream().anyMatch(USER.asMatchPredicate())
                && cells.stream().anyMatch(ITEM.asMatchPredicate());
    }

    /** Whether these cells, in lower case, are the names of columns. */
    static boolean isHeader(List<String> cells) {
        boolean named = namesUserAndItem(cells);
        return cells.stream().noneMatch(cell -> cell.matches(named ? "[^\\p{L}]*[0-9][^\\p{L}]*" : ".*[0-9].*"))
                && (named || (cells.size() > 2 && !NamedFeatures.isMissing(cells.get(2))));
    }

    /** Also at the two colons of MovieLens, and at blanks if there is no other separator. */
    static List<String> cellsOf(String line, char separator) throws BadLine {
        char used = separator == CsvParser.ANY_SEPARATOR ? Cells.separatorOf(line, ',') : separator;
        if (line.indexOf(used) >= 0) {
            return Cells.split(line, used);
        }
        return Cells.split(Cells.trim(line).replaceAll(line.contains("::") ? "::" : "\\h+", "\t"), '\t');
    }

    @Override
    public boolean isEmpty(byte[] text, int start, int end) {
        int at = Blanks.skip(text, start, end);
        // A name may start with # too.
        boolean comment = at < end
                && text[at] == '#'
                && (at + 1 == end
                        || text[at + 1] == ' '
                        || Cells.separatorOf(Cells.decode(text, start, end), ' ') == ' ');
        return comment || CsvParser.hasOnlySeparators(text, at, end, separator);
    }

    @Override
    public @Nullable SparseExample parse(byte[] text, int start, int end) throws BadLine {
        List<String> cells = cellsOf(Cells.decode(text, start, end), separator);
        if (cells.size() <= Math.max(user, item)
                || cells.get(user).isEmpty()
                || cells.get(item).isEmpty()) {
            throw new BadLine("the record has no user or no item (expected user, item, rating)");
        }
        if (!header.isEmpty()
                && cells.get(user).equalsIgnoreCase(header.get(user))
                && cells.get(item).equalsIgnoreCase(header.get(item))) {
            return null;
        }
        if (Math.max(cells.get(user).length(), cells.get(item).length()) > MAX_NAME_CHARS) {
            throw new BadLine("a name is longer than the limit of " + MAX_NAME_CHARS + " characters");
        }
        if (weight >= cells.size() && format.needsWeights()) {
            throw new BadLine("the record has no column " + (weight + 1) + " for its weight");
        }
        float label = format.labels()
                .checked(number(cells, rating, "rating"), "the record has no rating (expected user, item, rating)");
        return Ratings.of(cells.get(user), cells.get(item), label)
                .withWeight(Labels.checkedWeight(number(cells, weight, "weight")));
    }

    private float number(List<String> cells, int column, String what) throws BadLine {
        if (column < 0 || column >= cells.size() || NamedFeatures.isMissing(cells.get(column))) {
            return Float.NaN;
        }
        float number = (float) Numbers.parse(cells.get(column), decimalMark);
        if (!Float.isFinite(number) && format.labels() != Labels.OPTIONAL) {
            throw new BadLine("the " + what + " " + BadLine.quoted(cells.get(column)) + " is not a number");
        }
        return number;
    }
}
