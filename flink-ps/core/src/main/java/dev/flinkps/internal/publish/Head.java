package dev.flinkps.internal.publish;

import dev.flinkps.data.BadInputException;

/**
 * How far a destination's versions have come.
 *
 * @param run that of the newest commit, or empty if none can be read
 * @param number no reader has seen a higher one
 */
public record Head(String run, long number) {
    public static final long NONE = -1;

    /**
     * Fails unless a run may publish after these versions.
     *
     * @param replaceable the highest number of another run that it may follow, or {@link #NONE} unless it may overwrite
     */
    public void requireOpenTo(String publisher, long replaceable, Object place) {
        if (!run.isEmpty() && !run.equals(publisher) && number > replaceable) {
            throw replaceable != NONE
                    ? overtaken(place)
                    : new BadInputException(place
                            + " holds the versions of another run. Choose another place, or call `overwrite(true)`.");
        }
    }

    /** Two jobs that were restored from one savepoint are the same run, and only their numbers tell that both have published. */
    public void requireBefore(Commit next, Object place) {
        if (!run.isEmpty() && next.number() <= number) {
            throw overtaken(place);
        }
    }

    public static BadInputException overtaken(Object place) {
        return new BadInputException("Another run has published to " + place + " since this one was submitted.");
    }
}
