package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a cell that holds a list: one of its format's own, one as Python, JSON or PostgreSQL print it, or names between separators. */
final class ListCells {
    static final char USUAL_SEPARATOR = '|';

    /** Stands for whichever of the {@link #SEPARATORS} a cell has first among them. */
    static final char ANY_SEPARATOR = '*';

    /** A blank comes last, as names may hold blanks. */
    private static final String SEPARATORS = "|;,^ ";

    private static final String PYTHON_NULL = "(?:None|nan|<NA>)(?![^,\\s])";
    private static final Pattern NULL = Pattern.compile(PYTHON_NULL);
    private static final Pattern FIRST_IS_QUOTED = Pattern.compile("(?:" + PYTHON_NULL + "[,\\s]++)*+'");

    /** NumPy 2 prints the elements of a plain list with their types, as in np.int64(5). */
    private static final Pattern NUMPY_SCALAR =
            Pattern.compile("np\\.(?:u?int\\d*|float\\d*|str_)\\(('[^']*'|\"[^\"]*\"|[^()]*)\\)");

    private static final Pattern TUPLE_START =
            Pattern.compile("\\((?:\\)$|(?:[-+.\\de]++|'[^']*+'|None|nan|np\\.\\w++\\([^()]*+\\)),)");

    private ListCells() {}

    /** Whether it is a list even without being declared one. */
    static boolean isList(String cell) {
        return isNative(cell) || (cell.startsWith("[") && cell.endsWith("]"));
    }

    static boolean isNative(String cell) {
        return !cell.isEmpty() && cell.charAt(0) == TableRow.ELEMENT;
    }

    static boolean hasAnySeparator(String cell) {
        return SEPARATORS.chars().anyMatch(separator -> cell.indexOf(separator) >= 0);
    }

    /** What {@link #ANY_SEPARATOR} stands for in this cell. */
    static char separatorIn(byte[] text, int from, int to) {
        for (int candidate = 0; candidate < SEPARATORS.length(); candidate++) {
            for (int at = from; at < to; at++) {
                if (text[at] == SEPARATORS.charAt(candidate)) {
                    return SEPARATORS.charAt(candidate);
                }
            }
        }
        return USUAL_SEPARATOR;
    }

    static char separatorOf(Collection<String> cells) {
        for (int at = 0; at < SEPARATORS.length(); at++) {
            char candidate = SEPARATORS.charAt(at);
            long having = cells.stream()
                    .filter(cell -> !isList(cell) && cell.indexOf(candidate) >= 0)
                    .count();
            if (having > (candidate == ' ' ? cells.size() / 2 : 0)) {
                return candidate;
            }
        }
        return USUAL_SEPARATOR;
    }

    /** Of an element such as drama:0.9, what stands before its last colon. */
    static String nameOf(String element) {
        int colon = element.lastIndexOf(':');
        return colon > 0 ? Cells.trim(element.substring(0, colon)) : element;
    }

    /** What stands after that colon. Empty without one. */
    static String weightOf(String element) {
        int colon = element.lastIndexOf(':');
        return colon > 0 ? Cells.trim(element.substring(colon + 1)) : "";
    }

    /** A history may also be a tuple, or a list of NumPy's scalars. Other lists have those signs in their names, as stored models know them. */
    static String ofHistory(String cell) {
        String list = cell.endsWith(")") && TUPLE_START.matcher(cell).lookingAt()
                ? "[" + cell.substring(1, cell.length() - 1) + "]"
                : cell;
        return list.startsWith("[") && list.contains("np.")
                ? NUMPY_SCALAR.matcher(list).replaceAll("$1")
                : list;
    }

    /** The elements, among which may be missing ones. */
    static List<String> split(String cell, char separator) {
        if (isNative(cell)) {
            return between(cell.substring(1), (char) TableRow.ELEMENT);
        }
        if (!isList(cell) && !(cell.startsWith("{") && cell.endsWith("}"))) {
            return between(cell, separator == ANY_SEPARATOR ? separatorOf(List.of(cell)) : separator);
        }
        String inner = Cells.trim(cell.substring(1, cell.length() - 1));

        if (FIRST_IS_QUOTED.matcher(inner).lookingAt() || inner.indexOf('"') >= 0) {
            return quoted(inner);
        }
        // NumPy leaves out the commas, and the zero of 102.0.
        List<String> numbers = Arrays.stream(inner.split("\\s++", -1))
                .map(text -> text.endsWith(".") ? text + "0" : text)
                .toList();
        return numbers.stream().noneMatch(text -> Double.isNaN(Numbers.plain(text)) && !Names.isMissing(text))
                ? numbers
                : between(inner, ',');
    }

    private static List<String> between(String text, char separator) {
        return Arrays.stream(text.split(Pattern.quote(String.valueOf(separator)), -1))
                .map(Cells::trim)
                .toList();
    }

    private static List<String> quoted(String inner) {
        List<String> elements = new ArrayList<>();
        for (int at = 0; at < inner.length(); at++) {
            char first = inner.charAt(at);
            if (first == ',' || Character.isWhitespace(first)) {
                continue;
            }
            Matcher missing = NULL.matcher(inner).region(at, inner.length());
            if (missing.lookingAt()) {
                elements.add("");
                at = missing.end();
                continue;
            }
            char closing = first == '\'' || first == '"' ? first : ',';
            StringBuilder element = new StringBuilder();
            for (at += closing == ',' ? 0 : 1; at < inner.length() && inner.charAt(at) != closing; at++) {
                at = inner.charAt(at) == '\\' && at + 1 < inner.length()
                        ? unescape(inner, at + 1, element)
                        : copy(inner, at, element);
            }
            elements.add(Cells.trim(element.toString().replace("\r\n", "\n")));
        }
        return elements;
    }

    /** Each of these two returns the last place that it has used. */
    private static int copy(String text, int at, StringBuilder into) {
        into.append(text.charAt(at));
        return at;
    }

    private static int unescape(String text, int at, StringBuilder into) {
        if (text.charAt(at) == 'u'
                && at + 4 < text.length()
                && text.substring(at + 1, at + 5).chars().allMatch(HexFormat::isHexDigit)) {
            into.append((char) HexFormat.fromHexDigits(text, at + 1, at + 5));
            return at + 4;
        }
        int control = "nrt".indexOf(text.charAt(at));
        into.append(control < 0 ? text.charAt(at) : "\n\r\t".charAt(control));
        return at;
    }
}
