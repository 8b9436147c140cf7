package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import java.util.SplittableRandom;

/** Picks a share of the negative examples, in the same way in every run. */
public final class Negatives {
    private static final double LOWEST_RATE = 1e-6;

    private Negatives() {}

    /**
     * Returns the share.
     *
     * @throws BadInputException unless it is from a millionth to 1
     */
    public static double checkedRate(double share) {
        if (!(share >= LOWEST_RATE && share <= 1)) {
            throw new BadInputException("The negative rate must be from 0.000001 to 1, but is " + share + ".");
        }
        return share;
    }

    /**
     * Whether an example stays. All do but those with the label 0.
     *
     * @param identity a number that no other example has, such as {@code Keys.of} its id. With a user's id, all negatives of a user
     *     would stay or go together
     */
    public static boolean keeps(SparseExample example, long identity, double share) {
        return share >= 1 || example.label() != 0 || new SplittableRandom(~identity).nextDouble() < share;
    }
}
