package dev.flinkps.ml.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.text.Normalizer;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds the separator of a record of separated values, and reads the text of its cells. */
public final class Cells {
    public static final int MAX_RECORD_BYTES = 16 << 20;

    private Cells() {}

    /** A tab, a semicolon, a bar or a comma, in that order, since decimal commas go with the others. Quoted text does not count. */
    public static char separatorOf(String line, char otherwise) {
        String bare = line.indexOf('"') < 0
                ? line.strip()
                : line.replaceAll("\"[^\"]*+\"", "x").strip();
        for (char candidate : new char[] {'\t', ';', '|', ','}) {
            if (bare.indexOf(candidate) >= 0) {
                return candidate;
            }
        }
        return otherwise;
    }

    /** The separator that gives this many cells. If none does, or the count is 0, the one that gives the most. */
    public static char separatorFor(String line, int cells) {
        String bare = line.indexOf('"') < 0 ? line : line.replaceAll("\"[^\"]*+\"", "x");
        char best = ',';
        long most = 0;
        for (char candidate : new char[] {'\t', ';', '|', ','}) {
            long count = bare.chars().filter(c -> c == candidate).count();
            if (count + 1 == cells) {
                return candidate;
            }
            best = count > most ? candidate : best;
            most = Math.max(most, count);
        }
        return best;
    }

    /** For a line that starts with #, as a first cell may, too. */
    public static boolean isComment(byte[] text, int start, int end, char separator, int width) {
        char used = separator == Quotes.ANY_SEPARATOR ? separatorFor(decode(text, start, end), width) : separator;
        return IntStream.range(start, end).filter(i -> text[i] == used).count() < Math.max(1, width - 1);
    }

    public static boolean hasOnlySeparators(byte[] text, int from, int end, char separator) {
        int at = from;
        while (at < end && (text[at] == separator || text[at] == ',' || text[at] == ';' || text[at] == '"')) {
            at = Blanks.skip(text, at + 1, end);
        }
        return at == end;
    }

    private static boolean isBlank(char c) {
        return c <= ' ' || (c >= 0xa0 && (Character.isSpaceChar(c) || c == 0xfeff || c == 0x200b));
    }

    public static String trim(String cell) {
        int from = 0;
        int to = cell.length();
        while (from < to && isBlank(cell.charAt(from))) {
            from++;
        }
        while (to > from && isBlank(cell.charAt(to - 1))) {
            to--;
        }
        return cell.substring(from, to);
    }

    /** A column's name as it counts: without blanks around it, and in lower case. */
    public static String normalized(String name) {
        return Normalizer.normalize(trim(name), Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
    }

    /** Reads UTF-8. Accents get one spelling. */
    public static String decode(byte[] bytes, int from, int to) {
        String text = new String(bytes, from, to - from, UTF_8);
        return text.length() == to - from ? text : Normalizer.normalize(text, Normalizer.Form.NFC);
    }

    public static boolean isUtf8(byte[] bytes, int from, int to) {
        return !UTF_8.newDecoder()
                .decode(ByteBuffer.wrap(bytes, from, to - from), CharBuffer.allocate(to - from), true)
                .isError();
    }
}
