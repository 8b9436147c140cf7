package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.internal.text.Quotes;
import dev.flinkps.table.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns cells into features without a schema: each is a number if it reads as one, and otherwise a category. */
final class CsvParser implements RecordParser {
    /** For a separator that each record must show for itself. */
    static final char ANY_SEPARATOR = Quotes.ANY_SEPARATOR;

    static final List<String> CRITEO_COLUMNS = Stream.of(Stream.of("label"), numbered("i", 13), numbered("c", 26))
            .flatMap(names -> names)
            .toList();

    private static final int MAX_COLUMNS = 100_000;

    private enum Role {
        FEATURE,
        CATEGORY,
        LABEL,
        ID,
        WEIGHT,
        IGNORED
    }

    private record Column(String name, long key, Role role) {}

    private final RecordFormat format;
    private final char separator;
    private final char decimalMark;
    private final NamedFeatures features;
    /** Without names, as many as the longest record so far has. */
    private final List<Column> columns = new ArrayList<>();

    private final List<String> names;
    private final int label;

    CsvParser(RecordFormat format, List<String> names, char separator, char decimalMark) {
        this.format = format;
        this.names = names;
        this.separator = separator;
        this.decimalMark = format.decimalMark(decimalMark);
        features = new NamedFeatures(format);
        requireDistinct(names);
        label = format.get("label")
                .map(given -> find(Cells.normalized(given)))
                .orElseGet(() -> Roles.USUAL_LABELS.stream()
                        .mapToInt(names::indexOf)
                        .filter(at -> at >= 0)
                        .findFirst()
                        .orElse(-1));
        if (format.labels() != Labels.OPTIONAL) {
            if (label < 0) {
                throw new BadInputException(format.get("label")
                                .map(name -> "There is no label column " + BadLine.quoted(name))
                                .orElse("Name the label column with the setting `label`")
                        + (names.isEmpty()
                                ? ". Without a header or the setting `columns`, give its position."
                                : ". The columns are " + BadLine.quoted(names) + "."));
            }
            Stream.of("categorical", "ignore", "id", "weight")
                    .filter(setting -> !setting.equals("weight") || format.needsWeights())
                    .flatMap(setting -> format.names(setting).stream())
                    .filter(name -> find(name) < 0)
                    .findFirst()
                    .ifPresent(name -> {
                        throw new BadInputException(
                                "There is no column " + BadLine.quoted(name) + ", only " + BadLine.quoted(names) + ".");
                    });
        }
    }

    static CsvParser withoutHeader(RecordFormat format) {
        if (format.kind().equals("criteo")) {
            return new CsvParser(format, CRITEO_COLUMNS, separatorOf(format, '\t'), '.');
        }
        return new CsvParser(format, format.names("columns"), separatorOf(format, ANY_SEPARATOR), Numbers.UNKNOWN);
    }

    static Stream<String> numbered(String prefix, int count) {
        return IntStream.rangeClosed(1, count).mapToObj(number -> prefix + number);
    }

    static char separatorOf(RecordFormat format, char otherwise) {
        return format.get("separator")
                .map(given -> given.equals("tab") ? '\t' : given.charAt(0))
                .orElse(otherwise);
    }

    static void requireDistinct(List<String> names) {
        List<String> named = names.stream().filter(name -> !name.isEmpty()).toList();
        if (named.stream().distinct().count() < named.size()) {
            throw new BadInputException("Two columns have the same name, among " + BadLine.quoted(names) + ".");
        }
    }

    /** By name, or else by position. -1 if there is no such column. */
    private int find(String column) {
        if (names.contains(column) || !column.matches("[1-9][0-9]{0,4}")) {
            return names.indexOf(column);
        }
        return names.isEmpty() || Integer.parseInt(column) <= names.size() ? Integer.parseInt(column) - 1 : -1;
    }

    /** The label's column as scoring should look for it. */
    Optional<String> labelName() {
        return label < 0 ? Optional.empty() : Optional.of(column(label).name).filter(name -> !name.isEmpty());
    }

    private Column column(int index) {
        for (int at = columns.size(); at <= index; at++) {
            String name = names.isEmpty() ? String.valueOf(at + 1) : names.get(at);
            columns.add(new Column(name, Keys.of(name), roleOf(at, name)));
        }
        return columns.get(index);
    }

    private Role roleOf(int index, String name) {
        Predicate<String> listedIn =
                setting -> format.names(setting).stream().anyMatch(column -> find(column) == index);
        if (index == label || listedIn.test("id")) {
            return index == label ? Role.LABEL : Role.ID;
        }
        if (listedIn.test("weight")) {
            return Role.WEIGHT;
        }
        // A column without a name holds row numbers.
        if (name.isEmpty() || listedIn.test("ignore")) {
            return Role.IGNORED;
        }
        return listedIn.test("categorical") || (format.kind().equals("criteo") && name.startsWith("c"))
                ? Role.CATEGORY
                : Role.FEATURE;
    }

    @Override
    public boolean isEmpty(byte[] text, int start, int end) {
        int at = Blanks.skip(text, start, end);
        return (at < end && text[at] == '#')
                ? isComment(text, start, end, separator, names.size())
                : hasOnlySeparators(text, at, end, separator);
    }

    /** For a line that starts with #, as a first cell may, too. */
    static boolean isComment(byte[] text, int start, int end, char separator, int width) {
        char used = separator == ANY_SEPARATOR ? Cells.separatorFor(Cells.decode(text, start, end), width) : separator;
        return IntStream.range(start, end).filter(i -> text[i] == used).count() < Math.max(1, width - 1);
    }

    @Override
    public OptionalInt quoteSeparator() {
        return OptionalInt.of(separator);
    }

    static boolean hasOnlySeparators(byte[] text, int from, int end, char separator) {
        int at = from;
        while (at < end && (text[at] == separator || text[at] == ',' || text[at] == ';' || text[at] == '"')) {
            at = Blanks.skip(text, at + 1, end);
        }
        return at == end;
    }

    @Override
    public @Nullable SparseExample parse(byte[] text, int start, int end) throws BadLine {
        String line = Cells.decode(text, start, end);
        char used = separator == ANY_SEPARATOR ? Cells.separatorFor(line, names.size()) : separator;
        List<String> cells = Cells.split(line, used);
        fit(cells);
        if (!names.isEmpty()
                && IntStream.range(0, names.size()).allMatch(i -> cells.get(i).equalsIgnoreCase(names.get(i)))) {
            return null;
        }
        char mark = decimalMark == Numbers.UNKNOWN && used == ';' && line.indexOf('.') < 0 ? ',' : decimalMark;
        features.clear();
        for (int i = 0; i < cells.size(); i++) {
            try {
                add(column(i), cells.get(i), mark);
            } catch (BadLine e) {
                throw new BadLine("in column " + BadLine.quoted(column(i).name) + ", " + e.getMessage());
            }
        }
        return features.build();
    }

    private void fit(List<String> cells) throws BadLine {
        if (format.kind().equals("criteo") && cells.size() == names.size() - 1 && format.labels() != Labels.BINARY) {
            // Criteo's test files have no label column.
            cells.add(0, "");
        }
        while (!names.isEmpty()
                && cells.size() > names.size()
                && cells.get(cells.size() - 1).isEmpty()) {
            cells.remove(cells.size() - 1);
        }
        if (names.isEmpty()
                ? cells.size() <= Math.max(1, label) || cells.size() > MAX_COLUMNS
                : cells.size() != names.size()) {
            throw new BadLine("the record has " + cells.size() + (cells.size() == 1 ? " cell" : " cells")
                    + ", but needs "
                    + (names.isEmpty() ? "from " + Math.max(2, label + 1) + " to " + MAX_COLUMNS : names.size()));
        }
    }

    private void add(Column column, String cell, char mark) throws BadLine {
        if (column.role == Role.LABEL) {
            features.target.setLabel(cell, Numbers.parse(cell, mark));
        } else if (column.role == Role.WEIGHT) {
            features.target.setWeight(cell, Numbers.parse(cell, mark));
        } else if (column.role == Role.ID) {
            features.target.setId(cell);
        } else if (column.role != Role.IGNORED && !NamedFeatures.isMissing(cell)) {
            double number = column.role == Role.CATEGORY ? Double.NaN : Numbers.parse(cell, mark);
            if (Double.isNaN(number)) {
                features.addText(column.key, cell);
            } else {
                features.addNumber(column.key, number);
            }
        }
    }
}
