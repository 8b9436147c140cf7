package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.ID_SPELLING;

import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.table.Keys;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.regex.Pattern;

/** The keys of nodes, users and items: a whole number is its own key, however it is spelled. */
public final class NumberedNames {
    private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?[0-9]{1,18}(\\.0{1,2})?");
    public static final Pattern GROUPED = Pattern.compile("[1-9][0-9]{0,2}([,. '][0-9]{3}){1,2}");

    private static final Pattern PADDED = Pattern.compile("[+0][0-9]+");
    /** As R and Java print large numbers. The sign or the point tells it from a hexadecimal id such as 1234e5. */
    private static final Pattern SCIENTIFIC = Pattern.compile("[1-9](?:[eE]\\+|\\.[0-9]+[eE]\\+?)[0-9]{1,2}");

    private NumberedNames() {}

    /** Unlike a node, 007 is not 7. */
    public static long keyOfUserOrItem(String name) {
        return PADDED.matcher(name).matches() || name.chars().anyMatch(Character::isLetter)
                ? Keys.of(name)
                : keyOf(name);
    }

    public static String spelledIn(Format format, String name) {
        return name.length() > 3
                        && format.has(ID_SPELLING)
                        && SCIENTIFIC.matcher(name).matches()
                ? new BigDecimal(name).stripTrailingZeros().toPlainString()
                : name;
    }

    public static long keyOf(String name) {
        if (WHOLE_NUMBER.matcher(name).matches()) {
            return Long.parseLong(name.indexOf('.') < 0 ? name : name.substring(0, name.indexOf('.')));
        }
        // A spreadsheet may have given a number thousands separators or an exponent.
        String bare = Normalizer.normalize(name, Normalizer.Form.NFKC);
        double number = Numbers.plain(GROUPED.matcher(bare).matches() ? bare.replaceAll("[^0-9]", "") : bare);
        return number == Math.rint(number) && Math.abs(number) < 0x1p53 ? (long) number : Keys.of(name);
    }
}
