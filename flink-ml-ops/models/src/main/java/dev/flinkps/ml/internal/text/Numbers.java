package dev.flinkps.ml.internal.text;

import java.text.Normalizer;
import java.util.regex.Pattern;

/** Reads numbers as spreadsheets write them. */
public final class Numbers {
    /** For a decimal mark that is not known. */
    public static final char UNKNOWN = 0;

    /** For a decimal mark that may be a comma, so that not even 1.250 can be taken as it stands. */
    public static final char DISPUTED = 1;

    /** For a file between semicolons that does not show its mark: it is whichever of the two a cell has, and else a point. */
    public static final char BY_CELL = 2;

    public static final Pattern PLAIN =
            Pattern.compile("[+-]?+(?:[0-9]++\\.?+[0-9]*+|\\.[0-9]++)(?:[eE][+-]?+[0-9]++)?+");

    private static final Pattern GROUPED_BY_COMMAS =
            Pattern.compile("[+-]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\\.[0-9]*)?");
    private static final Pattern GROUPED_BY_POINTS =
            Pattern.compile("[+-]?[1-9][0-9]{0,2}(?:\\.[0-9]{3})+(?:,[0-9]*)?");
    private static final Pattern DECORATION =
            Pattern.compile("\\h?\\p{Sc}\\h?|\\h?%$|^'|(?<=[0-9])[\\h'\u2019](?=[0-9]{3}(?![0-9]))");
    private static final Pattern INFINITY = Pattern.compile("(?i)[+-]?inf(inity)?|#(div/0!|value!|num!|ref!|name\\?)");
    private static final int LONGEST = 64;

    private Numbers() {}

    /** NaN unless it is a decimal with a point. */
    public static double plain(String text) {
        return text.length() <= LONGEST && PLAIN.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
    }

    /** The decimal mark that this cell proves, if any. */
    public static char markOf(String cell) {
        if (cell.length() > LONGEST) {
            return UNKNOWN;
        }
        String bare = bare(cell);
        boolean point = !Double.isNaN(withMark(bare, '.'));
        return point == !Double.isNaN(withMark(bare, ',')) || bare.matches("[0-9.]+\\.[0-9]+\\.[0-9]+")
                ? UNKNOWN
                : point ? '.' : ',';
    }

    /** NaN for a cell that is no number. */
    public static double parse(String cell, char mark) throws BadLine {
        if (mark == BY_CELL) {
            return parse(cell, cell.indexOf('.') < 0 ? ',' : '.');
        }
        boolean mayBeComma = mark == ',' || mark == DISPUTED;
        double plain = mayBeComma && cell.indexOf('.') >= 0 ? Double.NaN : plain(cell);
        if (Double.isFinite(plain) || cell.length() > LONGEST) {
            return plain;
        }
        if (INFINITY.matcher(cell).matches()) {
            throw new BadLine(BadLine.quoted(cell) + " is not a finite number");
        }
        if (cell.chars().anyMatch(c -> Character.isLetter(c) && c != 'e' && c != 'E')) {
            return Double.NaN;
        }
        String bare = bare(cell);
        double point = withMark(bare, '.');
        double comma = mayBeComma || bare.indexOf(',') >= 0 ? withMark(bare, ',') : Double.NaN;
        if ((mark == UNKNOWN || mark == DISPUTED) && !Double.isNaN(point) && !Double.isNaN(comma) && point != comma) {
            throw new BadLine(BadLine.quoted(cell)
                    + " may have a decimal comma or a thousands separator; say which with the setting `decimal`");
        }
        double number = Double.isNaN(point) || (mark == ',' && !Double.isNaN(comma)) ? comma : point;
        // A hexadecimal id such as 68e12345 is no number.
        return Double.isInfinite(number) ? Double.NaN : cell.endsWith("%") ? number / 100 : number;
    }

    private static String bare(String cell) {
        String bare = DECORATION
                .matcher(Normalizer.normalize(cell, Normalizer.Form.NFKC))
                .replaceAll("")
                .replace('\u2212', '-');
        return bare.startsWith("(") && bare.endsWith(")") ? "-" + bare.substring(1, bare.length() - 1) : bare;
    }

    private static double withMark(String text, char mark) {
        char group = mark == '.' ? ',' : '.';
        boolean grouped = (mark == '.' ? GROUPED_BY_COMMAS : GROUPED_BY_POINTS)
                .matcher(text)
                .matches();
        return grouped || text.indexOf(group) < 0
                ? plain(text.replace(String.valueOf(group), "").replace(mark, '.'))
                : Double.NaN;
    }
}
