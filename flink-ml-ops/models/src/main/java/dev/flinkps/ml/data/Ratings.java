package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.parser.NumberedNames;
import dev.flinkps.ml.internal.parser.RatingsParser;

/** A rating as an example: its two keys are those of the user and the item, and its id is their names with a tab between. */
public final class Ratings {
    private Ratings() {}

    /** The rating is NaN for a pair that is only to be scored. */
    public static SparseExample of(String user, String item, float rating) {
        SparseExample example = SparseExample.of(RatingsParser.ratingOf(user, item, rating, 1));
        // This refuses an id that is too long.
        return example.withId(example.id());
    }

    /** A whole number is its own key. Any other name, such as 007, has that of {@code Keys.of}. */
    public static long keyOf(String name) {
        return NumberedNames.keyOfUserOrItem(name);
    }

    /** The name as the format reads it: with the setting {@code id-spelling}, 1e+05 is 100000. */
    public static String nameIn(RecordFormat format, String name) {
        return NumberedNames.spelledIn(format.unwrap(), name);
    }

    /** The item's name in an example from {@link #of}. */
    public static String itemOf(SparseExample rating) {
        return rating.id().substring(rating.id().indexOf('\t') + 1);
    }
}
