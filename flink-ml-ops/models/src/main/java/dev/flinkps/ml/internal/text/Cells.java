package dev.flinkps.ml.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Splits one record of separated values. Records arrive one by one, and a stream parser would cost its set-up for each. */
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

    /** The cells, without their quotes and the blanks around them. */
    public static List<String> split(String line, char separator) throws BadLine {
        List<String> cells = new ArrayList<>();
        for (int at = 0; at <= line.length(); at++) {
            while (at < line.length() && line.charAt(at) != separator && isBlank(line.charAt(at))) {
                at++;
            }
            String quoted = null;
            if (at < line.length() && line.charAt(at) == '"') {
                int close = closingQuote(line, at + 1);
                quoted = line.substring(at + 1, close).replace("\"\"", "\"");
                at = close + 1;
            }
            int end = line.indexOf(separator, at);
            end = end < 0 ? line.length() : end;
            cells.add(trim(quoted == null ? line.substring(at, end) : quoted + line.substring(at, end)));
            at = end;
        }
        return cells;
    }

    private static int closingQuote(String line, int from) throws BadLine {
        int at = line.indexOf('"', from);
        while (at >= 0 && line.startsWith("\"\"", at)) {
            at = line.indexOf('"', at + 2);
        }
        if (at < 0) {
            throw new BadLine("a quote is not closed");
        }
        return at;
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
