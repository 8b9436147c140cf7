package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.table.Keys;
import java.text.Normalizer;
import java.util.regex.Pattern;

/** The keys of nodes, users and items: a whole number is its own key, however it is spelled. */
final class NumberedNames {
    private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?[0-9]{1,18}(\\.0{1,2})?");
    static final Pattern GROUPED = Pattern.compile("[1-9][0-9]{0,2}([,. '][0-9]{3}){1,2}");

    private NumberedNames() {}

    static long keyOf(String name) {
        if (WHOLE_NUMBER.matcher(name).matches()) {
            return Long.parseLong(name.indexOf('.') < 0 ? name : name.substring(0, name.indexOf('.')));
        }
        // A spreadsheet may have given a number thousands separators or an exponent.
        String bare = Normalizer.normalize(name, Normalizer.Form.NFKC);
        double number = Numbers.plain(GROUPED.matcher(bare).matches() ? bare.replaceAll("[^0-9]", "") : bare);
        return number == Math.rint(number) && Math.abs(number) < 0x1p53 ? (long) number : Keys.of(name);
    }
}
