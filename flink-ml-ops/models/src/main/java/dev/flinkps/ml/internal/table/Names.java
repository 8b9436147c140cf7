package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Gives a name one spelling, whichever program wrote it. */
public final class Names {
    /** No word for a missing value or for a truth value is longer. */
    static final int LONGEST_WORD = 5;

    private static final Set<String> MISSING =
            Set.of("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "\\n", "<na>");

    /** What pandas and R make of whole numbers. Other exponents may be hexadecimal digits. */
    private static final Pattern FLOATED = Pattern.compile("-?[0-9]{1,30}(\\.0|(\\.[0-9]{1,30})?[eE]\\+[0-9]{2})");

    private static final Pattern SHORT_EXPONENT = Pattern.compile("[^eE]*+([eE][+-]?+0*[0-9]{1,2})?");

    /** RecBole writes each column's type after its name. */
    private static final Pattern TYPE = Pattern.compile(":(token|float)(_seq)?$");

    private static final Pattern ROW_INDEX = Pattern.compile("|unnamed: [0-9]+(\\.[0-9]+)?|__index_level_[0-9]+__");

    private Names() {}

    /** A column's name without the type that may follow it, as in user_id:token. */
    public static String withoutType(String column) {
        return column.indexOf(':') < 0 ? column : TYPE.matcher(column).replaceFirst("");
    }

    /** Whether a word for a missing value is written as codes are, such as those of North America and of Nadi's airport. */
    static boolean isCode(String text) {
        return text.equals("NA") || text.equals("NAN") || text.equals("NONE");
    }

    /** 1 or 0 for a truth value, and otherwise -1. */
    public static int truthOf(String text) {
        return switch (text.length() > LONGEST_WORD ? "" : text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1", "1.0" -> 1;
            case "false", "f", "no", "n", "0", "0.0" -> 0;
            default -> -1;
        };
    }

    public static boolean isMissing(String text) {
        return text.length() <= LONGEST_WORD && (MISSING.contains(text.toLowerCase(Locale.ROOT)) || text.equals("NaT"));
    }

    /** Whether pandas, R or Arrow have made this column of a table's row labels. */
    public static boolean isRowIndex(String column) {
        return ROW_INDEX.matcher(column).matches();
    }

    /** Whether a column is the named one, or is nested in it. */
    public static boolean isOrHolds(String named, String column) {
        return column.startsWith(named) && (column.length() == named.length() || column.charAt(named.length()) == '.');
    }

    /** Whether a word that starts with this byte may be a missing value or a truth value. */
    static boolean mayStartWord(byte first) {
        int lower = first | 0x20;
        return lower == 'n'
                || lower == 't'
                || lower == 'f'
                || first == '#'
                || first == '?'
                || first == '-'
                || first == '\\'
                || first == '<';
    }

    /** Empty for a missing value. */
    public static String ofCell(String text) {
        return isMissing(text) ? "" : ofText(text);
    }

    /** In a column of texts. */
    public static String ofText(String text) {
        if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
            return text.toLowerCase(Locale.ROOT);
        }
        return mayBeFloated(text) && FLOATED.matcher(text).matches() ? plain(new BigDecimal(text)) : text;
    }

    /** Spares nearly all texts the pattern. */
    private static boolean mayBeFloated(String text) {
        int length = text.length();
        return length >= 3 && (text.charAt(length - 2) == '.' || text.charAt(length - 3) == '+');
    }

    /** In a column of numbers. They are kept exact, since ids often have more digits than a double. */
    static String ofNumber(String text, char mark) throws BadLine {
        double number = Numbers.parse(text, mark);
        if (Double.isNaN(number) || !SHORT_EXPONENT.matcher(text).matches()) {
            return ofText(text);
        }
        return plain(number == Numbers.plain(text) ? new BigDecimal(text) : BigDecimal.valueOf(number));
    }

    private static String plain(BigDecimal number) {
        return number.stripTrailingZeros().toPlainString();
    }
}
