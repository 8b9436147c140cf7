package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Settles the kind of one column from its first values. */
final class ColumnSample {
    private static final Pattern ROW_NUMBER = Pattern.compile("index|level_0|x|row|row[_ ]?(id|num|number)|id");
    private static final Pattern ID = Pattern.compile("(.*[_ .-])?(id|uid|code|zip|zipcode|postcode|sku|hash)"
            + "|(.*[_ .-])?(user|item|movie|film|product|customer|session|device|shop|store|site|app|ad|campaign|city)id"
            + "|user|item|movie|film|product|customer|session|device|shop|store|site|app|ad|campaign|city|country");
    private static final Pattern TIME = Pattern.compile(
            "(.*(time|stamp|date|epoch|ed[_ ]?(at|on))|(.*[_ .-])?(ts|dt|day|at|created|updated))([_ ]?(ms|s|us|ns|utc|millis|sec|seconds))?");
    private static final Pattern IDS = Pattern.compile("(" + ID.pattern() + ")(s|s?[_ ](list|seq|hist|history))?");
    private static final int LONGEST_CODE = 4;
    private static final Pattern CODE = Pattern.compile("[A-Z]{2," + LONGEST_CODE + "}");

    /** From so many values on, the sample shows whether they never come again. */
    private static final int TELLING = 1000;

    private static final int FEW_VALUES = 16;

    /** From so many cells on, it shows whether their values are few. */
    private static final int TELLING_FEW = 100;

    private static final int SHORTEST_HEX_ID = 5;
    private static final int FEWEST_ROW_NUMBERS = 20;

    /** Bins of an octave say little about whole numbers that lie closer together than this, such as years. */
    private static final double NARROW_SPREAD = 0.75;

    /**
     * How a column's values are missing.
     *
     * @param typed whether the format has a null of its own
     * @param empty the cells with nothing in them
     * @param codes the cells with a word for a missing value that {@link Names#isCode may be a code}
     */
    record Gaps(boolean typed, int empty, int codes) {}

    private final String name;
    /** The name without its type, and that type, such as ":token". */
    private final String bare;

    private final String type;
    private final Gaps gaps;
    private final List<String> cells;
    private final Spellings spellings;
    private final char mark;

    /** The cells are those that are not missing. */
    ColumnSample(String name, List<String> cells, Gaps gaps, Spellings spellings) {
        this.name = name;
        bare = Names.withoutType(name);
        type = name.substring(bare.length());
        this.gaps = gaps;
        this.cells = cells;
        this.spellings = spellings;
        mark = spellings.of(Column.of(name, Kind.NUMBER));
    }

    static boolean hasDecimals(List<String> elements) {
        return areNumbers(elements)
                && elements.stream().mapToDouble(Numbers::plain).anyMatch(x -> Math.abs(x % 1) > 0);
    }

    static boolean areNumbers(List<String> elements) {
        return elements.stream().allMatch(text -> !Double.isNaN(Numbers.plain(text)) || Names.isMissing(text));
    }

    /** For a column that the user has called a category, a number, a list or a time. */
    Column as(Kind declared) {
        return withReading(declaredAs(declared));
    }

    private Column declaredAs(Kind declared) {
        boolean lists = holdsLists();
        return switch (declared) {
            case CATEGORY -> lists ? list(lists(), false) : category();
            case NUMBER ->
                !lists && !type.equals(":float_seq")
                        ? amounts(Kind.NUMBER, numbers(cells.size()).orElseThrow())
                        : lists().hasWeights() ? list(lists(), true) : vector();
            case LIST -> list(lists(), true);
            case TIME -> time();
            default -> Column.of(name, declared);
        };
    }

    /** With {@code raw}, a number is to be used as it is, so whole numbers are not also taken as names. */
    Column settle(boolean raw) {
        return withReading(
                switch (type) {
                    case ":token" -> declaredAs(Kind.CATEGORY);
                    case ":token_seq" -> list(lists(), false);
                    case ":float" ->
                        numbers(strays()).map(this::areTimes).orElseGet(this::holdsTimes)
                                ? time()
                                : declaredAs(Kind.NUMBER);
                    case ":float_seq" -> vector();
                    default -> byCells(raw);
                });
    }

    private Column byCells(boolean raw) {
        if (Names.isRowIndex(name)) {
            return Column.of(name, Kind.IGNORED);
        }
        if (cells.isEmpty()) {
            return Column.of(name, gaps.codes() > 0 && gaps.typed() ? Kind.CATEGORY : Kind.OPEN);
        }
        if (holdsLists()) {
            ListSample lists = lists();
            return lists.areVectors(IDS.matcher(bare).matches()) ? vector() : list(lists, true);
        }
        Optional<ListSample> separated = separatedLists();
        if (separated.isPresent()) {
            return list(separated.get(), true);
        }
        if (holdsHexIds() || (holdsFlags() && numbers(0).isEmpty())) {
            return Column.of(name, Kind.CATEGORY);
        }
        Optional<double[]> mostly = numbers(cells.size() / 2);
        if (mostly.isEmpty()) {
            return holdsTimes() ? time() : Column.of(name, Kind.CATEGORY);
        }
        double[] numbers = mostly.get();
        boolean whole = Arrays.stream(numbers).allMatch(x -> x % 1 == 0);
        if (cells.size() - numbers.length > strays()) {
            return whole ? Column.of(name, Kind.CATEGORY) : amounts(Kind.OPEN, numbers);
        }
        if (areTimes(numbers)) {
            return time();
        }
        return whole && numbers.length > 0 ? wholeNumbers(numbers, raw) : amounts(Kind.NUMBER, numbers);
    }

    /** How many cells may be of another kind. They are then bad lines. */
    private int strays() {
        return straysAmong(cells.size());
    }

    static int straysAmong(int count) {
        return Math.max(Math.min(2, count / 5), count / 50);
    }

    /** Empty if more than {@code mostWords} cells are no numbers. */
    private Optional<double[]> numbers(int mostWords) {
        double[] numbers = new double[cells.size()];
        int count = 0;
        int words = 0;
        for (String cell : cells) {
            double number = numberOf(cell);
            if (!Double.isNaN(number)) {
                numbers[count++] = number;
            } else if (++words > mostWords) {
                return Optional.empty();
            }
        }
        return Optional.of(Arrays.copyOf(numbers, count));
    }

    private double numberOf(String cell) {
        int digits = 0;
        while (digits < cell.length() && (char) (cell.charAt(digits) - '0') <= 9) {
            digits++;
        }
        try {
            return digits == cell.length() && digits < 19 ? (double) Long.parseLong(cell) : Numbers.parse(cell, mark);
        } catch (BadLine e) {
            // It is ambiguous or infinite, and fails with its line when it is read.
            return 0.5;
        }
    }

    private boolean holdsHexIds() {
        boolean letter = false;
        for (String cell : cells) {
            for (int i = 0; i < cell.length(); i++) {
                if (!HexFormat.isHexDigit(cell.charAt(i)) || cell.length() < SHORTEST_HEX_ID) {
                    return false;
                }
                letter |= cell.charAt(i) > '9';
            }
        }
        return letter;
    }

    private Column wholeNumbers(double[] numbers, boolean raw) {
        boolean counting = numbers.length >= FEWEST_ROW_NUMBERS
                && IntStream.range(1, numbers.length).allMatch(i -> numbers[i] == numbers[i - 1] + 1);
        if (counting && ROW_NUMBER.matcher(name).matches() && !(raw && name.equals("x"))) {
            return Column.of(name, Kind.IGNORED);
        }
        if (ID.matcher(name).matches() || Arrays.stream(numbers).anyMatch(x -> Math.abs(x) >= 0x1p53)) {
            return category();
        }
        double[] sorted = numbers.clone();
        Arrays.sort(sorted);
        long distinct = 1
                + IntStream.range(1, sorted.length)
                        .filter(i -> sorted[i] != sorted[i - 1])
                        .count();
        if (raw
                || (numbers.length >= TELLING
                        && distinct == numbers.length
                        && sorted[sorted.length - 1] - sorted[0] < 2.0 * distinct)) {
            return amounts(Kind.NUMBER, numbers);
        }
        Column column = amounts(Kind.WHOLE, numbers);
        // A few values say nothing of how far a count may grow. Around the median, the commonest one often needs no
        // logarithm.
        return numbers.length >= TELLING_FEW && distinct <= FEW_VALUES
                ? column.scaled(Amounts.logarithm(sorted[sorted.length / 2]), Column.WIDE_SPREAD)
                : column;
    }

    private Column amounts(Kind kind, double[] numbers) {
        double[] logs = Arrays.stream(numbers)
                .filter(Double::isFinite)
                .map(Amounts::logarithm)
                .toArray();
        double center = Arrays.stream(logs).average().orElse(0);
        double deviation = Math.sqrt(Arrays.stream(logs)
                .map(x -> (x - center) * (x - center))
                .average()
                .orElse(0));
        double spread = kind == Kind.WHOLE && !(deviation > 1e-9 && deviation < NARROW_SPREAD)
                ? 0
                : deviation > 1e-9 ? deviation : Column.WIDE_SPREAD;
        return new Column(name, kind, mark == ',' || mark == '.' ? mark : 0, center, spread, false, 0, Reading.PLAIN);
    }

    /** Numbers get one spelling, unless the sample shows that 007 and 7, or 1.1 and 1.10, are two names. */
    private Column category() {
        Map<Double, String> spelled = new HashMap<>();
        for (String cell : cells) {
            double number = numberOf(cell);
            String other = spelled.putIfAbsent(number, cell);
            boolean clash = other != null
                    && !other.equals(cell)
                    && (number % 1 != 0 || (number != 0 && (cell.startsWith("0") || other.startsWith("0"))));
            if (Double.isNaN(number) || clash) {
                return Column.of(name, Kind.CATEGORY);
            }
        }
        return cells.isEmpty() || holdsHexIds()
                ? Column.of(name, Kind.CATEGORY)
                : Column.of(name, Kind.NUMBERED).spelled(mark == ',' || mark == '.' ? mark : 0);
    }

    private boolean holdsLists() {
        return !cells.isEmpty()
                && (cells.stream().allMatch(ListCells::isList) || cells.stream().anyMatch(ListCells::isNative));
    }

    /** Cells that may be lists between separators, though nothing has declared them to be. */
    private Optional<ListSample> separatedLists() {
        for (char separator : "|;,^".toCharArray()) {
            // A comma in a column of numbers is a decimal mark, or stands between thousands.
            if (cells.stream().anyMatch(cell -> cell.indexOf(separator) > 0)
                    && (separator != ',' || numbers(strays()).isEmpty())) {
                ListSample lists = new ListSample(cells, separator);
                if (lists.partsRecur()) {
                    return Optional.of(lists);
                }
            }
        }
        return Optional.empty();
    }

    private ListSample lists() {
        return new ListSample(cells, type.endsWith("_seq") ? ' ' : ListCells.separatorOf(cells));
    }

    private Column list(ListSample lists, boolean mayHaveWeights) {
        boolean weighted = mayHaveWeights && lists.hasWeights();
        return Column.of(name, weighted ? Kind.WEIGHTED : Kind.LIST)
                .spelled(lists.separator)
                .read(new Reading(
                        false, hasCodes(lists.elements().toList()), List.of(), weighted ? "" : lists.padding(true)));
    }

    private Column vector() {
        boolean blanks = type.equals(":float_seq");
        Column column = amounts(
                Kind.VECTOR,
                cells.stream()
                        .flatMap(cell -> ListCells.split(cell, blanks ? ' ' : ListCells.USUAL_SEPARATOR).stream())
                        .mapToDouble(Numbers::plain)
                        .toArray());
        return blanks ? column.spelled(' ') : column;
    }

    private boolean hasCodes(List<String> names) {
        return gaps.typed()
                || (gaps.codes() > 0 && gaps.empty() > 0)
                || names.stream()
                                .filter(text -> text.length() <= LONGEST_CODE
                                        && CODE.matcher(text).matches())
                                .count()
                        > names.size() / 2;
    }

    private boolean holdsFlags() {
        if (cells.isEmpty() || !cells.stream().allMatch(cell -> Names.truthOf(cell) >= 0)) {
            return false;
        }
        List<String> seen = cells.stream()
                .map(cell -> cell.toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
        // A letter without its opposite, as the F among N and F, may be a code that must not merge with another.
        return (seen.contains("y") == seen.contains("n") && seen.contains("t") == seen.contains("f"))
                || seen.stream().map(Names::truthOf).distinct().count() == seen.size();
    }

    /** Adds what the sample shows of a column of single values. */
    private Column withReading(Column column) {
        Kind kind = column.kind();
        if (!kind.isFeature() || kind.isList()) {
            return column;
        }
        List<String> flag = !holdsFlags() || kind == Kind.TIME
                ? List.of()
                : kind == Kind.CATEGORY ? List.of(firstFlag(0), firstFlag(1)) : List.of("0", "1");
        return column.read(
                new Reading(!cells.isEmpty(), kind == Kind.CATEGORY && flag.isEmpty() && hasCodes(cells), flag, ""));
    }

    private String firstFlag(int truth) {
        return cells.stream()
                .filter(cell -> Names.truthOf(cell) == truth)
                .map(Names::ofText)
                .findFirst()
                .orElse(String.valueOf(truth == 1));
    }

    private boolean holdsTimes() {
        int others = 0;
        for (int i = 0; i < Math.min(cells.size(), TELLING) && others <= strays(); i++) {
            others += isTime(cells.get(i)) ? 0 : 1;
        }
        return others <= strays();
    }

    static boolean isTime(String cell) {
        try {
            return Times.ofText(cell, '\0') != Times.NO_TIME;
        } catch (BadLine e) {
            return true;
        }
    }

    /** By the column's name, or as pandas writes times to JSON: in whole seconds' worth of milliseconds. */
    private boolean areTimes(double[] numbers) {
        boolean recent = numbers.length > 0
                && Arrays.stream(numbers).map(Times::asSeconds).allMatch(x -> x > 3e8 && x < 4.2e9);
        return TIME.matcher(bare).matches()
                ? recent || holdsTimes()
                : recent && Arrays.stream(numbers).allMatch(x -> x > 1e11 && x < 1e13 && x % 1000 == 0);
    }

    private Column time() {
        Column column = Column.of(name, Kind.TIME);
        char order = spellings.of(column);
        return column.spelled(
                order != 0
                        ? order
                        : cells.stream()
                                .map(Times::orderOf)
                                .filter(found -> found != 0)
                                .findFirst()
                                .orElse('\0'));
    }
}
