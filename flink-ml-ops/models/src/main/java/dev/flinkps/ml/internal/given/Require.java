package dev.flinkps.ml.internal.given;

import dev.flinkps.data.BadInputException;

/** Checks of settings, with messages that name them. */
public final class Require {
    private Require() {}

    public static void that(boolean holds, String message) {
        if (!holds) {
            throw new BadInputException(message);
        }
    }

    public static void between(String name, long value, long least, long most) {
        that(
                value >= least && value <= most,
                name + " must be from " + least + " to " + most + ", but is " + value + ".");
    }
}
