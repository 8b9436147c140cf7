package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.cells.Features;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.EightBytes;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.table.Keys;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns the cells of one column into features: the usual spellings straight from the bytes, and all others through strings. Any thread may use it. */
final class ColumnEncoder {

    private static final int[] SMALLEST_OF_LENGTH = {0, 0, 10, 100, 1000};

    private static final List<String> PADDING_WORDS = List.of("<pad>", "<PAD>", "[PAD]", "[pad]", "PAD");

    final Column column;
    final int field;
    private final Kind kind;
    private final Reading reading;
    private final boolean holdsNumbers;
    private final boolean flag;
    private final boolean padded;
    private final long[] paddingKeys;
    /** Whether the names in its lists are spelled as those of a column of numbers. */
    private final boolean numberedElements;

    private final boolean raw;
    private final char spelling;
    private final boolean mayHavePoint;
    private final long key;
    /** The hash of "column=", which each name extends. */
    private final long nameKey;
    /** Those of the hours, and then of the weekdays. */
    private final long[] timeKeys;

    /** The spelling is that of the file at hand. */
    ColumnEncoder(Column column, Schema schema, int field, char spelling, boolean raw) {
        this.column = column;
        this.field = field;
        this.spelling = spelling;
        this.raw = raw;
        kind = column.kind();
        holdsNumbers = kind == Kind.NUMBERED || kind == Kind.WHOLE || kind == Kind.NUMBER || kind == Kind.OPEN;
        mayHavePoint = spelling != ',' && spelling != Numbers.DISPUTED;
        key = Keys.of(column.name());
        reading = column.reading();
        nameKey = Keys.extend(reading.owner().isEmpty() ? key : Keys.of(reading.owner()), "=");
        numberedElements = kind.isList()
                && !reading.owner().isEmpty()
                && schema.column(reading.owner())
                        .filter(owner -> owner.kind() == Kind.NUMBERED)
                        .isPresent();
        flag = !reading.flag().isEmpty();
        padded = !reading.padding().isEmpty();
        paddingKeys = Stream.concat(
                        Stream.of(reading.padding(), Reading.NO_ID),
                        kind == Kind.SEQUENCE ? PADDING_WORDS.stream() : Stream.empty())
                .mapToLong(name -> Keys.extend(nameKey, name))
                .toArray();
        timeKeys = IntStream.range(0, kind == Kind.TIME ? 24 + 7 : 0)
                .mapToLong(part -> Keys.extend(key, timeSuffix(part)))
                .toArray();
    }

    /** How many of a cell's first features a cross takes. */
    int crossed(int count) {
        return kind.isList() || kind == Kind.TIME ? count : Math.min(1, count);
    }

    /** Whether a cell of up to eight bytes, given as its word too, is sure to be good, so that it can be read later. */
    boolean isSafe(long word, byte[] text, int from, int to) {
        if (kind == Kind.CATEGORY) {
            return (byte) word != TableRow.ELEMENT;
        }
        return holdsNumbers
                && (EightBytes.areDigits(word, to - from)
                        || (kind != Kind.NUMBERED && new PlainNumber().read(text, from, to, mayHavePoint)));
    }

    /** Reads a cell that {@link #isSafe}. */
    void add(Features features, long word) throws BadLine {
        int length = EightBytes.lengthOf(word);
        long number = namesWholeNumbers() && length <= 4 ? EightBytes.digits(word, length) : -1;
        // Without a branch on the length: a leading zero makes the number too small for it.
        if (length <= 4 && number >= SMALLEST_OF_LENGTH[length]) {
            addWhole(features, EightBytes.extendByFew(nameKey, word, length), (double) number);
        } else {
            add(features, EightBytes.fill(features.word, word), 0, length);
        }
    }

    void add(Features features, byte[] text, int from, int to) throws BadLine {

        if (features.named || kind == Kind.WEIGHTED) {
            features.prefix = column.name();
            addSpelled(features, TableRow.textOf(text, from, to));
            return;
        }
        boolean done = kind == Kind.CATEGORY
                ? !flag && addPlainName(features, text, from, to)
                : (kind == Kind.LIST || kind == Kind.SEQUENCE)
                        ? addPlainList(features, text, from, to)
                        : kind == Kind.TIME
                                ? addTime(features, Times.ofIso(text, from, to))
                                : addPlainNumber(features, text, from, to);
        if (!done) {
            addSpelled(features, TableRow.textOf(text, from, to));
        }
    }

    /** False, with nothing added, for a name that may have another spelling. So it is with all these methods. */
    private boolean addPlainName(Features features, byte[] text, int from, int to) throws BadLine {
        int length = to - from;
        if (text[from] <= ' '
                || text[to - 1] <= ' '
                || (length <= Names.LONGEST_WORD && Names.mayStartWord(text[from]))
                || (length > 2 && (text[to - 2] == '.' || text[to - 3] == '+'))) {
            return false;
        }
        long hash = nameKey;
        long bits = 0;
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long word = EightBytes.at(text, at);
            bits |= word;
            hash = EightBytes.extend(hash, word);
        }
        for (; at < to; at++) {
            bits |= text[at];
            hash = (hash ^ text[at]) * EightBytes.FNV_PRIME;
        }
        boolean ascii = (bits & EightBytes.HIGH_BITS) == 0;
        if (ascii) {
            features.add(hash);
        }
        return ascii;
    }

    private long keyOf(String name) {
        return Keys.extend(nameKey, Names.ofText(name));
    }

    private boolean addPlainList(Features features, byte[] text, int from, int to) throws BadLine {
        if (text[from] == '['
                || text[from] == '{'
                || text[from] == '('
                || (text[from] <= ' ' && text[from] != TableRow.ELEMENT)) {
            return false;
        }
        int separator = text[from] == TableRow.ELEMENT
                ? TableRow.ELEMENT
                : listSeparator() == ListCells.ANY_SEPARATOR ? ListCells.separatorIn(text, from, to) : listSeparator();
        int first = features.size;
        for (int start = from, end = from; start < to; start = ++end) {
            while (end < to && text[end] != separator) {
                end++;
            }
            if (end > start
                    && !((!numberedElements || arePlainDigits(text, start, end))
                            && addPlainName(features, text, start, end))) {
                addName(features, Cells.trim(Cells.decode(text, start, end)));
            } else if (padded && end > start && isPadding(features.keys[features.size - 1])) {
                features.size--;
            }
        }
        weighList(features, first);
        return true;
    }

    private static boolean arePlainDigits(byte[] text, int from, int to) {
        for (int at = from; at < to; at++) {
            if ((char) (text[at] - '0') > 9) {
                return false;
            }
        }
        return text[from] != '0';
    }

    private boolean isPadding(long element) {
        for (long padding : paddingKeys) {
            if (element == padding) {
                return true;
            }
        }
        return false;
    }

    private char listSeparator() {
        if (kind == Kind.VECTOR && column.spelling() == ' ') {
            return ' ';
        }
        if (kind == Kind.SEQUENCE && column.spelling() != 0) {
            return column.spelling();
        }
        return (kind == Kind.LIST || kind == Kind.WEIGHTED) && spelling != 0 ? spelling : ListCells.USUAL_SEPARATOR;
    }

    /** A list weighs as much as one name, however long it is. The elements of a history are weighed by the model. */
    private void weighList(Features features, int first) {
        if (kind == Kind.SEQUENCE) {
            features.keepLast(first, reading.length());
        } else {
            features.scaleFrom(first, (float) (1 / Math.sqrt(Math.max(1, features.size - first))));
        }
    }

    private boolean addPlainNumber(Features features, byte[] text, int from, int to) throws BadLine {
        PlainNumber plain = new PlainNumber();
        if (kind == Kind.VECTOR || !plain.read(text, from, to, mayHavePoint)) {
            return kind == Kind.OPEN && isPlainWord(text, from, to) && addPlainName(features, text, from, to);
        }
        if (plain.wholeEnd < 0 || !namesWholeNumbers()) {
            if (kind != Kind.NUMBERED) {
                addAmount(features, key, plain.value());
            }
            return kind != Kind.NUMBERED;
        }
        addWhole(features, keyOf(text, from, plain.wholeEnd), plain.value());
        return true;
    }

    private long keyOf(byte[] digits, int from, int to) {
        long hash = nameKey;
        for (int at = from; at < to; at++) {
            hash = (hash ^ digits[at]) * EightBytes.FNV_PRIME;
        }
        return hash;
    }

    private void addWhole(Features features, long name, double number) throws BadLine {
        features.add(name);
        if (kind != Kind.NUMBERED) {
            Amounts.addBesideName(features, key, column, number);
        }
    }

    /** No number has a letter other than e. */
    private static boolean isPlainWord(byte[] text, int from, int to) {
        for (int at = from; at < to && text[from] != '['; at++) {
            if ((char) ((text[at] | 0x20) - 'a') < 26 && (text[at] | 0x20) != 'e') {
                return true;
            }
        }
        return false;
    }

    private boolean namesWholeNumbers() {
        return kind == Kind.NUMBERED || kind == Kind.WHOLE || (kind == Kind.OPEN && !raw);
    }

    private void addAmount(Features features, long ofKey, double number) throws BadLine {
        if (raw) {
            features.add(ofKey, Amounts.asFloat(number));
            if (features.named) {
                features.name("");
            }
        } else {
            Amounts.add(features, ofKey, column, number);
        }
    }

    private boolean addTime(Features features, int hourOfWeek) throws BadLine {
        if (hourOfWeek == Times.NO_TIME) {
            return false;
        }
        addTimePart(features, hourOfWeek % 24);
        if (hourOfWeek / 24 != Times.NO_DAY) {
            addTimePart(features, 24 + hourOfWeek / 24);
        }
        return true;
    }

    private static String timeSuffix(int part) {
        return part < 24 ? ".hour=" + part : ".weekday=" + (part - 23);
    }

    private void addTimePart(Features features, int part) throws BadLine {
        features.add(timeKeys[part]);
        if (features.named) {
            features.name(timeSuffix(part));
        }
    }

    private void addName(Features features, String given) throws BadLine {
        String name = numberedElements && !reading.isMissing(given) ? Names.ofNumber(given, '.') : given;
        if (!reading.isMissing(name) && !(padded && isPadding(keyOf(name)))) {
            features.add(keyOf(name));
            if (features.named) {
                features.name("=" + Names.ofText(name));
            }
        }
    }

    private void addWeighted(Features features, String element) throws BadLine {
        String name = ListCells.nameOf(element);
        double weight = name.equals(element) ? 1 : Numbers.plain(ListCells.weightOf(element));
        if (Double.isNaN(weight)) {
            throw new BadLine("the weight in " + BadLine.quoted(element) + " is not a number");
        }
        if (!reading.isMissing(name)) {
            features.add(keyOf(name), Amounts.asFloat(weight));
            if (features.named) {
                features.name("=" + Names.ofText(name));
            }
        }
    }

    private void addSpelled(Features features, String text) throws BadLine {
        if (reading.isMissing(text)) {
            return;
        }
        String cell = kind == Kind.SEQUENCE ? ListCells.ofHistory(text) : reading.respelled(text);
        if (reading.single() && ListCells.isNative(cell)) {
            throw new BadLine(
                    "there is a list, where training had only single values (if it may hold lists, train with the setting `multi`)");
        } else if (kind == Kind.WEIGHTED) {
            for (String element : ListCells.split(cell, listSeparator())) {
                addWeighted(features, element);
            }
        } else if (kind.isList() || (kind == Kind.OPEN ? ListCells.isList(cell) : ListCells.isNative(cell))) {
            addList(features, ListCells.split(cell, listSeparator()));
        } else if (kind == Kind.CATEGORY) {
            addName(features, cell);
        } else if (kind == Kind.NUMBERED) {
            addName(features, Names.ofNumber(cell, spelling));
        } else if (kind != Kind.TIME) {
            addNumber(features, cell);
        } else if (!addTime(features, Times.ofTextOrNumber(cell, spelling))) {
            throw new BadLine(BadLine.quoted(cell) + " is not a date or a time, as this column must hold" + advice());
        }
    }

    private void addNumber(Features features, String cell) throws BadLine {
        double number = Numbers.parse(cell, spelling);
        if (kind == Kind.OPEN && !Float.isFinite((float) number)) {
            addName(features, cell);
        } else if (Double.isNaN(number)) {
            throw new BadLine(BadLine.quoted(cell) + " is not a number, as this column must hold" + advice());
        } else if (number == Math.rint(number) && namesWholeNumbers()) {
            addName(features, Names.ofNumber(cell, spelling));
            Amounts.addBesideName(features, key, column, number);
        } else {
            addAmount(features, key, number);
        }
    }

    private static String advice() {
        return " (if they are all names, train with the setting `categorical`)";
    }

    private void addList(Features features, List<String> elements) throws BadLine {
        if (kind == Kind.NUMBER || kind == Kind.WHOLE || kind == Kind.TIME) {
            throw new BadLine("there is a list, where other records have a single value");
        }
        boolean numbers = kind == Kind.VECTOR || (kind == Kind.OPEN && ColumnSample.hasDecimals(elements));
        int first = features.size;
        for (int i = 0; i < elements.size(); i++) {
            String element = elements.get(i);
            if (!numbers) {
                addName(features, element);
            } else if (!Double.isNaN(Numbers.plain(element))) {
                features.prefix = features.named ? column.name() + "." + i : "";
                addAmount(features, Keys.extend(key, "." + i), Numbers.plain(element));
            } else if (!Names.isMissing(element)) {
                throw new BadLine(BadLine.quoted(element)
                        + " is not a number (if the list holds names, train with the setting `multi`)");
            }
        }
        if (!numbers) {
            weighList(features, first);
        }
    }
}
