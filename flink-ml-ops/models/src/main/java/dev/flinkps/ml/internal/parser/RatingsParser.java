package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.ml.internal.table.CsvSplitter;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.JsonRecords;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.internal.text.Quotes;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Reads a user, an item and a rating: the first three cells, unless a header or a JSON object names others. */
public final class RatingsParser implements RecordParser {
    private static final int MAX_NAME_CHARS = 1024;

    private final Format format;
    private final CsvSplitter splitter = CsvSplitter.verbatim();
    private final List<String> header;
    private final char separator;
    private final char decimalMark;
    /** Null where every record must be JSON. */
    private final @Nullable RatingsColumns columns;

    /** Those of the last JSON object, since the next one mostly has the same names. */
    private RatingsColumns jsonColumns = new RatingsColumns(-1, -1, -1, -1);

    private List<String> jsonNames = List.of();

    public RatingsParser(Format format) {
        this(format, format.names(COLUMNS), format.separator(Quotes.ANY_SEPARATOR), Numbers.UNKNOWN);
    }

    public RatingsParser(Format format, List<String> header, char separator, char decimalMark) {
        this(format, header, separator, decimalMark, RatingsColumns.of(format, header));
    }

    private RatingsParser(
            Format format, List<String> header, char separator, char decimalMark, @Nullable RatingsColumns columns) {
        this.format = format;
        this.header = header;
        this.separator = separator;
        this.decimalMark = format.decimalMark(decimalMark);
        this.columns = columns;
    }

    public static RatingsParser ofJsonLines(Format format) {
        return new RatingsParser(format, List.of(), Quotes.ANY_SEPARATOR, '.', null);
    }

    /** Whether these cells, in lower case, are the names of columns. */
    public static boolean isHeader(List<String> cells) {
        boolean named = RatingsColumns.namesUserAndItem(cells);
        return cells.stream()
                        .filter(cell -> !cell.equals("unnamed: 0"))
                        .noneMatch(cell -> cell.matches(named ? "[^\\p{L}]*[0-9][^\\p{L}]*" : ".*[0-9].*"))
                && (named || (cells.size() > 2 && !Names.isMissing(cells.get(2))));
    }

    /** Also at the two colons of MovieLens, and at blanks if there is no other separator. */
    public static List<String> cellsOf(CsvSplitter splitter, String line, char separator) throws BadLine {
        char used = separator == Quotes.ANY_SEPARATOR ? Cells.separatorOf(line, ',') : separator;
        if (separator == Quotes.ANY_SEPARATOR
                && used == '|'
                && line.substring(0, line.indexOf(used)).split(",", -1).length > 3) {
            // After a user, an item and a rating, the bar is that of a list, such as of genres.
            used = ',';
        }
        if (line.indexOf(used) >= 0) {
            return splitter.cells(line, used);
        }
        return splitter.cells(Cells.trim(line).replaceAll(line.contains("::") ? "::" : "\\h+", "\t"), '\t');
    }

    @Override
    public boolean isEmpty(byte[] text, int start, int end) {
        int at = Blanks.skip(text, start, end);
        if (at < end && text[at] == '#') {
            // A name may start with # too.
            return at + 1 == end
                    || text[at + 1] == ' '
                    || Cells.separatorOf(Cells.decode(text, start, end), ' ') == ' ';
        }
        // Scores are matched with rows by their order, so a row of empty cells must not vanish from among them.
        if (format.isOnlyScored()) {
            return at == end && !hasSeparator(text, start, end);
        }
        return Cells.hasOnlySeparators(text, at, end, separator);
    }

    @Override
    public OptionalInt quoteSeparator() {
        return separator == Quotes.ANY_SEPARATOR ? OptionalInt.empty() : OptionalInt.of(separator);
    }

    private boolean hasSeparator(byte[] text, int start, int end) {
        return separator == '\t' && Cells.decode(text, start, end).indexOf(separator) >= 0;
    }

    @Override
    public @Nullable ParsedRecord parse(byte[] text, int start, int end) throws BadLine {
        String line = Cells.decode(text, start, end);
        if (columns == null || JsonRecords.looksLikeJson(line)) {
            return parseJson(text, start, end);
        }
        List<String> cells = cellsOf(splitter, line, separator);
        return repeatsHeader(cells, columns.user()) && repeatsHeader(cells, columns.item())
                ? null
                : rating(cells, columns, decimalMark);
    }

    private boolean repeatsHeader(List<String> cells, int column) {
        return column < Math.min(header.size(), cells.size())
                && !cells.get(column).isEmpty()
                && cells.get(column).equalsIgnoreCase(header.get(column));
    }

    private ParsedRecord parseJson(byte[] text, int start, int end) throws BadLine {
        List<String> names = new ArrayList<>();
        List<String> cells = new ArrayList<>();
        JsonRecords.readSingleValues(text, start, end, names, cells);
        if (!names.equals(jsonNames)) {
            jsonColumns = RatingsColumns.byNamesAlone(format, names);
            jsonNames = names;
        }
        if (jsonColumns.user() < 0 || jsonColumns.item() < 0) {
            throw new BadLine("the JSON object does not name a user and an item, as \"user\" and \"item_id\" would");
        }
        if (jsonColumns.weight() < 0 && format.needsWeights()) {
            throw new BadLine("the JSON object has no field for its weight");
        }
        return rating(cells, jsonColumns, '.');
    }

    private ParsedRecord rating(List<String> cells, RatingsColumns at, char mark) throws BadLine {
        if (cells.size() <= Math.max(at.user(), at.item())
                || cells.get(at.user()).isEmpty()
                || cells.get(at.item()).isEmpty()) {
            throw new BadLine("the record has no user or no item (expected user, item, rating)");
        }
        String user = cells.get(at.user());
        String item = cells.get(at.item());
        if (Math.max(user.length(), item.length()) > MAX_NAME_CHARS) {
            throw new BadLine("a name is longer than the limit of " + MAX_NAME_CHARS + " characters");
        }
        if (at.weight() >= cells.size() && format.needsWeights()) {
            throw new BadLine("the record has no column " + (at.weight() + 1) + " for its weight");
        }
        float label = format.labels()
                .checked(
                        number(cells, at.rating(), mark, "rating"),
                        "the record has no rating (expected user, item, rating)");
        float weight = number(cells, at.weight(), mark, "weight");
        if (Float.isNaN(weight) && !Float.isNaN(label) && format.needsWeights()) {
            throw new BadLine("the record has no weight "
                    + BadLine.quoted(format.find(WEIGHT).orElse("")));
        }
        return ratingOf(
                NumberedNames.spelledIn(format, user),
                NumberedNames.spelledIn(format, item),
                label,
                LabelRule.checkedWeight(weight));
    }

    public static ParsedRecord ratingOf(String user, String item, float rating, float weight) {
        long[] keys = {NumberedNames.keyOfUserOrItem(user), NumberedNames.keyOfUserOrItem(item)};
        return new ParsedRecord()
                .set(
                        rating,
                        keys,
                        new float[] {1, 1},
                        ParsedRecord.NO_FIELDS,
                        weight,
                        user.replace('\t', ' ') + "\t" + item);
    }

    private float number(List<String> cells, int column, char mark, String what) throws BadLine {
        if (column < 0 || column >= cells.size() || Names.isMissing(cells.get(column))) {
            return Float.NaN;
        }
        float number = (float) Numbers.parse(cells.get(column), mark);
        if (!Float.isFinite(number) && !format.isOnlyScored()) {
            throw new BadLine("the " + what + " " + BadLine.quoted(cells.get(column)) + " is not a number");
        }
        return number;
    }
}
