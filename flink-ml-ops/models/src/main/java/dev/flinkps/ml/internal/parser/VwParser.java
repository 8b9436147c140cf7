package dev.flinkps.ml.internal.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.table.Keys;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Reads Vowpal Wabbit's lines, {@code [label [importance [initial]]] [tag]|namespace[:scale] feature[:value] ... |...}. A
 * feature's key is that of "namespace^feature", and the tag is the example's id.
 */
final class VwParser implements RecordParser {
    private static final Pattern MULTI_LINE = Pattern.compile("shared|ccb|slates|ca");
    /** A value that starts like a number, or names one that is not finite, is no text. */
    private static final Pattern MEANT_AS_NUMBER = Pattern.compile("(?is)[-+.0-9].*|nan|inf(inity)?|");

    private static final long NO_NAME = Keys.of("");
    private static final long FNV_PRIME = 0x100000001b3L;
    private static final int MAX_TAG_BYTES = 1024;

    private final LineLabels labels;
    private final boolean givesNames;
    private final LineNumbers numbers = new LineNumbers();
    private final LongArrayList keys = new LongArrayList();
    private final FloatArrayList values = new FloatArrayList();
    private final IntArrayList fields = new IntArrayList();
    private final List<String> names = new ArrayList<>();

    private float label;
    private float importance;
    private String tag = "";

    /** The key of the text that {@link #readName} has read so far. */
    private long key;

    VwParser(Format format) {
        givesNames = format.hasNames();
        labels = new LineLabels(
                format, "the line has no label (expected \"label |features\", with a space before the bar)");
    }

    @Override
    public ParsedRecord parse(byte[] text, int from, int end) throws BadLine {
        int start = Blanks.skip(text, from, end);
        int bar = start;
        while (bar < end && text[bar] != '|') {
            bar++;
        }
        if (bar == end) {
            throw new BadLine("the line has no bar before its features (expected \"label |features\")");
        }
        int first = labelStart(text, from, bar);
        readLabel(text, first, readTag(text, first, bar));
        keys.clear();
        values.clear();
        fields.clear();
        names.clear();
        for (int at = bar; at < end; ) {
            at = readNamespace(text, at + 1, end);
        }
        return new ParsedRecord()
                .set(label, keys.toLongArray(), values.toFloatArray(), fields.toIntArray(), importance, tag)
                .described(List.copyOf(names), List.of());
    }

    /** Vowpal Wabbit drops all up to the first tab, such as the key that Hadoop puts there. A tab just before the bar is only a blank. */
    private static int labelStart(byte[] text, int from, int bar) {
        int tab = from;
        while (tab < bar && text[tab] != '\t') {
            tab++;
        }
        int after = Blanks.skip(text, tab, bar);
        return after < bar ? after : Blanks.skip(text, from, bar);
    }

    /** The last word before the bar is a tag if it touches the bar or starts with a quote. Returns where the other words end. */
    private int readTag(byte[] text, int start, int bar) throws BadLine {
        int end = bar;
        while (end > start && isBlank(text[end - 1])) {
            end--;
        }
        int word = end;
        while (word > start && !isBlank(text[word - 1])) {
            word--;
        }
        tag = "";
        if (word == end || (end < bar && text[word] != '\'')) {
            return end;
        }
        if (end - word > MAX_TAG_BYTES) {
            throw new BadLine("the tag is longer than the limit of " + MAX_TAG_BYTES + " bytes");
        }
        int first = text[word] == '\'' ? word + 1 : word;
        tag = new String(text, first, end - first, UTF_8);
        return word;
    }

    private void readLabel(byte[] text, int start, int end) throws BadLine {
        importance = 1;
        if (start == end) {
            label = labels.missing();
            return;
        }
        int after = wordEnd(text, start, end);
        label = numbers.readPlain(text, start, after) == after
                ? labels.of(numbers.value())
                : labels.of(simpleLabel(LineNumbers.textOf(text, start, after)));
        for (int word = 1, at = skipBlanks(text, after, end); at < end; word++, at = skipBlanks(text, after, end)) {
            after = wordEnd(text, at, end);
            if (word == 1) {
                importance = LabelRule.checkedWeight(numbers.read(text, at, after, "the importance"));
            } else if (word > 2) {
                throw new BadLine("the line has more than a label, an importance, an initial prediction and a tag");
            } else if (numbers.read(text, at, after, "the initial prediction") != 0) {
                // Without it, a model would learn something else than the line asks for.
                throw new BadLine("the initial prediction is not 0, and no model here starts from one");
            }
        }
    }

    private static String simpleLabel(String word) throws BadLine {
        String kind = MULTI_LINE.matcher(word).matches()
                ? "starts an example of several lines or actions"
                : word.matches("[^:]*:[^:]*:.*")
                        ? "is a contextual bandit's label"
                        : word.contains(":")
                                ? "is a cost-sensitive label"
                                : word.contains(",") ? "lists several labels" : "";
        if (!kind.isEmpty()) {
            throw new BadLine(BadLine.quoted(word) + " " + kind + ", but only lines with one simple label can be read");
        }
        return word;
    }

    /** Starts after a bar, and returns the place of the next one, or the end. */
    private int readNamespace(byte[] text, int start, int end) throws BadLine {
        key = NO_NAME;
        int at = readName(text, start, end);
        int field = at == start ? 0 : (int) ((key ^ (key >>> 32)) & Integer.MAX_VALUE);
        int namespaceEnd = at;
        long prefix = extended(key, '^');
        float scale = 1;
        if (at < end && text[at] == ':') {
            int after = wordEnd(text, at, end);
            scale = numbers.read(text, at + 1, after, "the scale");
            at = after;
        }
        int unnamed = 0;
        for (at = skipBlanks(text, at, end); at < end && text[at] != '|'; at = skipBlanks(text, at, end)) {
            // No name has a colon, so these keys are free for values that go by their order.
            key = text[at] == ':' ? Keys.extend(prefix, ":" + unnamed++) : prefix;
            int from = at;
            at = readName(text, at, end);
            int nameEnd = at;
            long nameKey = key;
            float value = scale;
            if (at < end && text[at] == ':') {
                int after = wordEnd(text, at, end);
                value *= readValue(text, at + 1, after);
                at = after;
            }
            if (Float.isInfinite(value)) {
                throw new BadLine("a value times its namespace's scale is too large for a 32-bit float");
            }
            // A zero that is written out must give the same model as one that is left out.
            if (value == 0) {
                continue;
            }
            keys.add(key);
            values.add(value);
            fields.add(field);
            if (givesNames) {
                names.add(Cells.decode(text, start, namespaceEnd) + "^"
                        + (from == nameEnd ? ":" + (unnamed - 1) : Cells.decode(text, from, nameEnd))
                        + (key == nameKey ? "" : "^" + Cells.decode(text, nameEnd + 1, at)));
            }
        }
        return at;
    }

    /** A text in the place of a value, as in city:Oslo, goes on the feature's name. */
    private float readValue(byte[] text, int start, int end) throws BadLine {
        if (numbers.readPlain(text, start, end) == end) {
            return numbers.value();
        }
        String value = LineNumbers.textOf(text, start, end);
        if (MEANT_AS_NUMBER.matcher(value).matches()) {
            return LineNumbers.spelled(value, "the value " + BadLine.quoted(value));
        }
        key = Keys.extend(extended(key, '^'), value);
        return 1;
    }

    private int readName(byte[] text, int start, int end) {
        long hash = key;
        int at = start;
        for (; at < end && text[at] != ':' && text[at] != '|' && !isBlank(text[at]); at++) {
            hash = extended(hash, text[at] & 0xff);
        }
        key = hash;
        return at;
    }

    /** As {@link Keys#extend}, for one byte. */
    private static long extended(long key, int next) {
        return (key ^ next) * FNV_PRIME;
    }

    private static int wordEnd(byte[] text, int start, int end) {
        int at = start;
        while (at < end && text[at] != '|' && !isBlank(text[at])) {
            at++;
        }
        return at;
    }

    private static int skipBlanks(byte[] text, int start, int end) {
        int at = start;
        while (at < end && isBlank(text[at])) {
            at++;
        }
        return at;
    }

    /** Only ASCII, since the bytes of other blanks also occur inside the letters of names. */
    private static boolean isBlank(byte next) {
        return (next & 0xff) <= ' ';
    }
}
