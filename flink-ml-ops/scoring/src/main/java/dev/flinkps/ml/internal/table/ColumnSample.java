package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Settles the kind of one column from its first values. */
final class ColumnSample {
    private static final Pattern INDEX = Pattern.compile("|unnamed: [0-9]+(\\.[0-9]+)?|__index_level_[0-9]+__");
    private static final Pattern ROW_NUMBER = Pattern.compile("index|level_0|x|row|row[_ ]?(id|num|number)|id");
    private static final Pattern ID = Pattern.compile("(.*[_ .-])?(id|uid|code|zip|zipcode|postcode|sku|hash)"
            + "|(.*[_ .-])?(user|item|movie|film|product|customer|session|device|shop|store|site|app|ad|campaign|city)id"
            + "|user|item|movie|film|product|customer|session|device|shop|store|site|app|ad|campaign|city|country");
    private static final Pattern TIME =
            Pattern.compile(".*(time|timestamp|date)([_ ](ms|s|us|ns|utc))?|(.*[_ .-])?(ts|dt|day|at|created|updated)");

    /** From so many values on, the sample shows whether they are few, or never come again. */
    private static final int TELLING = 1000;

    private static final int FEW_VALUES = 16;
    private static final int SHORTEST_HEX_ID = 5;
    private static final int FEWEST_ROW_NUMBERS = 20;

    /** Bins of an octave say little about whole numbers that lie closer together than this, such as years. */
    private static final double NARROW_SPREAD = 0.75;

    private final String name;
    private final List<String> cells;
    private final Spellings spellings;
    private final char mark;

    /** The cells are those that are not missing. */
    ColumnSample(String name, List<String> cells, Spellings spellings) {
        this.name = name;
        this.cells = cells;
        this.spellings = spellings;
        mark = spellings.of(Column.of(name, Kind.NUMBER));
    }

    /** Whether pandas, R or Arrow have made this column of a table's row labels. */
    static boolean isIndex(String name) {
        return INDEX.matcher(name).matches();
    }

    static boolean hasDecimals(List<String> elements) {
        return areNumbers(elements)
                && elements.stream().mapToDouble(Numbers::plain).anyMatch(x -> Math.abs(x % 1) > 0);
    }

    private static boolean areNumbers(List<String> elements) {
        return elements.stream().allMatch(text -> !Double.isNaN(Numbers.plain(text)) || Names.isMissing(text));
    }

    /** For a column that the user has called a category, a number, a list or a time. */
    Column as(Kind declared) {
        boolean lists = holdsLists();
        return switch (declared) {
            case CATEGORY -> lists ? list() : category();
            case NUMBER ->
                lists ? vector() : amounts(Kind.NUMBER, numbers(cells.size()).orElseThrow());
            case LIST -> list();
            case TIME -> time();
            default -> Column.of(name, declared);
        };
    }

    /** With {@code raw}, a number is to be used as it is, so whole numbers are not also taken as names. */
    Column settle(boolean raw) {
        if (isIndex(name) || cells.isEmpty()) {
            return Column.of(name, isIndex(name) ? Kind.IGNORED : Kind.OPEN);
        }
        if (holdsLists()) {
            return holdsVectors() ? vector() : list();
        }
        if (holdsHexIds()) {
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
        return Math.max(Math.min(2, cells.size() / 5), cells.size() / 50);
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
        // Each of a few values is learned well enough by itself.
        return numbers.length >= TELLING && distinct <= FEW_VALUES && numbers.length == cells.size()
                ? category()
                : amounts(Kind.WHOLE, numbers);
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
        return new Column(name, kind, mark == ',' || mark == '.' ? mark : 0, center, spread, false, 0);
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

    /** Lists of ids differ in length, and have no decimals. */
    private boolean holdsVectors() {
        List<List<String>> lists = cells.stream()
                .map(cell -> ListCells.split(cell, ListCells.USUAL_SEPARATOR))
                .toList();
        return lists.stream().allMatch(ColumnSample::areNumbers)
                && (lists.stream().anyMatch(ColumnSample::hasDecimals)
                        || lists.stream()
                                .allMatch(list -> list.size() > 1
                                        && list.size() == lists.get(0).size()));
    }

    private Column list() {
        return Column.of(name, Kind.LIST).spelled(ListCells.separatorOf(cells));
    }

    private Column vector() {
        List<String> elements = new ArrayList<>();
        cells.forEach(cell -> elements.addAll(ListCells.split(cell, ListCells.USUAL_SEPARATOR)));
        return amounts(
                Kind.VECTOR, elements.stream().mapToDouble(Numbers::plain).toArray());
    }

    private boolean holdsTimes() {
        int others = 0;
        for (int i = 0; i < Math.min(cells.size(), TELLING) && others <= strays(); i++) {
            others += isTime(cells.get(i)) ? 0 : 1;
        }
        return others <= strays();
    }

    private static boolean isTime(String cell) {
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
        return TIME.matcher(name).matches()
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
