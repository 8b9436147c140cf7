package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import dev.flinkps.ml.internal.text.EightBytes;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads LIBSVM, and libffm, which has a field before each index: the usual spellings straight from the bytes, and all others through strings. */
public final class LibSvmParser implements RecordParser {

    private static final Pattern INTEGER = Pattern.compile("[+-]?+[0-9]++");
    private static final Pattern LIKE_LIBFFM = Pattern.compile("(?:^|\\h)[0-9]++:[0-9]++:[-+.0-9]");
    private static final Pattern LIKE_VW = Pattern.compile("^[^#|]*+(?:(?<![^\\h])\\||\\|[^\\h|]*+\\h)");

    private static final Pattern WITH_FIELD = Pattern.compile("([0-9]++):([+-]?+[0-9]++):([^:]++)");
    private static final int SAFE_FIELD_DIGITS = 9;
    private static final int SAFE_KEY_DIGITS = 18;
    private static final long ZEROS = 0x3030303030303030L;
    private static final int COLON_ONE_SPACE = ':' | '1' << 8 | ' ' << 16;

    private final ParsedRecord parsed = new ParsedRecord();
    private final boolean hasFields;
    private final LineLabels labels;
    private final LineNumbers numbers = new LineNumbers();
    private long[] keys = new long[64];
    private float[] values = new float[64];
    private int[] fields = {};
    private float[] lastValues = {};
    private int size;

    /** The index that holds the example's weight, if there is one. */
    private final OptionalLong weightKey;

    public LibSvmParser(Format format) {
        hasFields = format.is(FormatKind.LIBFFM);
        labels = new LineLabels(
                format,
                "the line has no label (expected \"label " + (hasFields ? "field:" : "") + "index:value ...\")");
        weightKey = format.find(WEIGHT).stream().mapToLong(Long::parseLong).findAny();
    }

    @Override
    public ParsedRecord parse(byte[] text, int from, int end) throws BadLine {
        try {
            return parseLine(text, from, end);
        } catch (BadLine e) {
            if (hasFields) {
                throw e;
            }
            String line = LineNumbers.textOf(text, from, end);
            if (LIKE_VW.matcher(line).find()) {
                throw new BadLine(e.getMessage() + ". Is this Vowpal Wabbit? Pass the setting `format=vw`");
            }
            throw LIKE_LIBFFM.matcher(line).find()
                    ? new BadLine(e.getMessage() + ". Is this libffm? Pass the setting `format=libffm`")
                    : e;
        }
    }

    private ParsedRecord parseLine(byte[] text, int from, int end) throws BadLine {
        int start = Blanks.skip(text, from, end);
        size = 0;
        int at = numbers.readPlain(text, start, end);
        float label;
        if (at >= 0) {
            label = labels.of(numbers.value());
        } else {
            at = fieldEnd(text, start, end);
            String field = LineNumbers.textOf(text, start, at);
            boolean missing = field.contains(":") && (hasFields || (!field.contains(",") && !field.contains(";")));
            label = missing ? labels.missing() : hasFields ? labels.of(field) : spelledLabel(field);
            at = missing ? start : at;
        }
        if (hasFields) {
            return withFields(label, text, at, end);
        }
        for (at = nextField(text, at, end); at < end && text[at] != '#'; at = nextField(text, at, end)) {
            int after = plainFeature(text, at, end);
            if (after < 0) {
                after = fieldEnd(text, at, end);
                spelledFeature(LineNumbers.textOf(text, at, after));
            }
            at = after;
        }
        float weight = weightKey.isEmpty() ? 1 : takeWeight();
        // Examples never change, so those with the same values, often all ones, can share them.
        if (!Arrays.equals(values, 0, size, lastValues, 0, lastValues.length)) {
            lastValues = Arrays.copyOf(values, size);
        }
        return parsed.set(label, Arrays.copyOf(keys, size), lastValues, ParsedRecord.NO_FIELDS, weight, "");
    }

    private ParsedRecord withFields(float label, byte[] text, int from, int end) throws BadLine {
        for (int at = Blanks.skip(text, from, end); at < end && text[at] != '#'; at = Blanks.skip(text, at, end)) {
            int start = at;
            int field = 0;
            for (; at < end && at - start < SAFE_FIELD_DIGITS && (char) (text[at] - '0') <= 9; at++) {
                field = field * 10 + (text[at] - '0');
            }
            int place = size;
            at = at > start && at < end && text[at] == ':' ? plainFeature(text, at + 1, end) : -1;
            if (at < 0) {
                at = fieldEnd(text, start, end);
                field = spelledWithField(LineNumbers.textOf(text, start, at));
            }
            fields = IntArrays.grow(fields, place + 1);
            fields[place] = field;
        }
        return parsed.set(
                label, Arrays.copyOf(keys, size), Arrays.copyOf(values, size), Arrays.copyOf(fields, size), 1, "");
    }

    /** Adds the feature, and returns its field. */
    private int spelledWithField(String feature) throws BadLine {
        Matcher parts = WITH_FIELD.matcher(feature);
        if (!parts.matches()) {
            throw new BadLine(BadLine.quoted(feature) + " is not field:index:value, with a whole field and index"
                    + (feature.matches("[0-9]+:[^:]+") ? ". Is this LIBSVM? Pass the setting `format=libsvm`" : ""));
        }
        float value = LineNumbers.spelled(parts.group(3), "the value of " + BadLine.quoted(feature));
        try {
            add(Long.parseLong(parts.group(2)), value);
            return Integer.parseInt(parts.group(1));
        } catch (NumberFormatException e) {
            throw new BadLine(BadLine.quoted(feature) + " does not fit a signed 32-bit field and 64-bit key");
        }
    }

    private float takeWeight() throws BadLine {
        for (int i = 0; i < size; i++) {
            if (keys[i] == weightKey.orElseThrow()) {
                float weight = values[i];
                size--;
                System.arraycopy(keys, i + 1, keys, i, size - i);
                System.arraycopy(values, i + 1, values, i, size - i);
                return LabelRule.checkedWeight(weight);
            }
        }
        // Writers leave zeros out.
        return 0;
    }

    /** Reads on through features such as "123:1 ", of which most sparse data consists, eight bytes at a time. */
    private int nextField(byte[] text, int from, int end) {
        int at = Blanks.skip(text, from, end);
        int before;
        do {
            before = at;
            at = onesOfOneLength(text, at, end);
        } while (at > before);
        return Blanks.skip(text, at, end);
    }

    /** While indices are of one length, as neighbours mostly are, the CPU need not finish one to find the next. */
    private int onesOfOneLength(byte[] text, int from, int end) {
        if (from + 2 * Long.BYTES > text.length) {
            return from;
        }
        int length = Long.numberOfTrailingZeros(nonDigits(EightBytes.at(text, from) ^ ZEROS)) >>> 3;
        int last = length == 0 ? -1 : Math.min(end - length - 3, text.length - 2 * Long.BYTES);
        long[] found = keys;
        int count = size;
        int at = from;
        for (; at <= last && count < found.length; at += length + 3) {
            long number = (EightBytes.at(text, at) ^ ZEROS) << (Long.SIZE - Byte.SIZE * length);
            if ((nonDigits(number) | ((EightBytes.at(text, at + length) & 0xffffff) ^ COLON_ONE_SPACE)) != 0) {
                break;
            }
            // Neighbouring digits combine into pairs, the pairs into fours, and those into the number.
            number = ((number * (1 + (10 << 8))) >>> 8) & 0x00ff00ff00ff00ffL;
            number = ((number * (1 + (100 << 16))) >>> 16) & 0x0000ffff0000ffffL;
            values[count] = 1;
            found[count++] = (number * (1 + (10_000L << 32))) >>> 32;
        }
        size = count;
        return at;
    }

    /** Its lowest set bit is in the first byte that is above 9. */
    private static long nonDigits(long bytes) {
        return (bytes | (bytes + 0x7676767676767676L)) & 0x8080808080808080L;
    }

    /** Reads digits, a colon and a plain number, and returns where they end. Returns -1 for anything else. */
    private int plainFeature(byte[] text, int start, int end) {
        long key = 0;
        int at = start;
        for (; at < end && (char) (text[at] - '0') <= 9; at++) {
            key = key * 10 + (text[at] - '0');
        }
        if (at == start || at - start > SAFE_KEY_DIGITS || at == end || text[at] != ':') {
            return -1;
        }

        int after = numbers.readPlain(text, at + 1, end);
        if (after >= 0) {
            add(key, numbers.value());
        }
        return after;
    }

    /** At a blank, a comment or the end. */
    static int fieldEnd(byte[] text, int start, int end) {
        int at = start;
        while (at < end && text[at] != '#' && Blanks.lengthAt(text, at, end) == 0) {
            at++;
        }
        return at;
    }

    private float spelledLabel(String field) throws BadLine {
        if (field.contains(",") || field.contains(";")) {
            throw new BadLine(
                    BadLine.quoted(field)
                            + " is not a label. Is this CSV? Then pass the setting `label`. A LIBSVM line is \"label index:value ...\", with a decimal point");
        }
        return labels.of(field);
    }

    private void spelledFeature(String field) throws BadLine {
        int colon = field.indexOf(':');
        if (colon < 0 || colon == field.length() - 1) {
            throw new BadLine(BadLine.quoted(field) + " has no value (expected index:value)");
        }
        String index = field.substring(0, colon);
        String value = field.substring(colon + 1);
        if (index.equals("qid") && INTEGER.matcher(value).matches()) {
            return;
        }
        if (!INTEGER.matcher(index).matches()) {
            throw new BadLine("the index of " + BadLine.quoted(field) + " is not a whole number");
        }
        try {
            add(Long.parseLong(index), LineNumbers.spelled(value, "the value of " + BadLine.quoted(field)));
        } catch (NumberFormatException e) {
            throw new BadLine("the index of " + BadLine.quoted(field) + " does not fit a signed 64-bit key");
        }
    }

    private void add(long key, float value) {
        // A zero that is written out must give the same model as one that is left out.
        if (value == 0) {
            return;
        }
        if (size == keys.length) {
            keys = Arrays.copyOf(keys, 2 * size);
            values = Arrays.copyOf(values, 2 * size);
        }
        keys[size] = key;
        values[size++] = value;
    }
}
