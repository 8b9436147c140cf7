package dev.flinkps.internal.publish;

import dev.flinkps.data.BadInputException;

/**
 * How far a destination's versions have come.
 *
 * @param run that of the newest commit, or empty if none can be read
 * @param number no reader has seen a higher one from a job
 * @param taken the same, with the numbers of rollbacks counted too
 * @param best as the newest commit has it
 */
public record Head(String run, long number, long taken, Baseline best) {
    public static final long NONE = -1;

    /** For a destination without a commit that can be read. */
    public static Head unknownUpTo(long number) {
        return new Head("", number, number, Baseline.NONE);
    }

    public static Head of(Commit newest) {
        return new Head(
                newest.run(), newest.number(), newest.number(), newest.ruling().best());
    }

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
