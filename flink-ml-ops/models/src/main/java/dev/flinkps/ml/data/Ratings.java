package dev.flinkps.ml.data;

import dev.flinkps.table.Keys;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** A rating as an example: its two keys are those of the user and the item, and its id is their names with a tab between. */
public final class Ratings {
    private static final Pattern PADDED = Pattern.compile("[+0][0-9]+");
    /** As R and Java print large numbers. The sign or the point tells it from a hexadecimal id such as 1234e5. */
    private static final Pattern SCIENTIFIC = Pattern.compile("[1-9](?:[eE]\\+|\\.[0-9]+[eE]\\+?)[0-9]{1,2}");

    private Ratings() {}

    /** The rating is NaN for a pair that is only to be scored. */
    public static SparseExample of(String user, String item, float rating) {
        return new SparseExample(rating, new long[] {keyOf(user), keyOf(item)}, new float[] {1, 1})
                .withId(user.replace('\t', ' ') + "\t" + item);
    }

    /** A whole number is its own key. Any other name, such as 007, has that of {@link Keys#of}. */
    public static long keyOf(String name) {
        return PADDED.matcher(name).matches() || name.chars().anyMatch(Character::isLetter)
                ? Keys.of(name)
                : NumberedNames.keyOf(name);
    }

    /** The name as the format reads it: with the setting {@code id-spelling}, 1e+05 is 100000. */
    public static String nameIn(RecordFormat format, String name) {
        return name.length() > 3
                        && format.get("id-spelling").isPresent()
                        && SCIENTIFIC.matcher(name).matches()
                ? new BigDecimal(name).stripTrailingZeros().toPlainString()
                : name;
    }

    /** The item's name in an example from {@link #of}. */
    public static String itemOf(SparseExample rating) {
        return rating.id().substring(rating.id().indexOf('\t') + 1);
    }
}
