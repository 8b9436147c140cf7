package dev.flinkps.ml.labels;

import java.io.Serializable;

/** The settings of a {@link LabelJoin}. Times are in milliseconds. */
record JoinRules(long window, long memory, long longestWait, double negativeRate) implements Serializable {
    static final int MOST_SLICES_IN_A_WINDOW = 4096;
    private static final long USUAL_SLICE_MILLIS = 10_000;

    /** Does not overflow at the end of time. */
    static long plus(long time, long span) {
        return time > Long.MAX_VALUE - span ? Long.MAX_VALUE : time + span;
    }

    /** The length of the slices of time by which labels are counted. Checkpoints depend on it. */
    long slice() {
        return Math.max(Math.max(1, window / MOST_SLICES_IN_A_WINDOW), Math.min(USUAL_SLICE_MILLIS, window / 10));
    }

    /** It leaves room to add to the slices of the first and the last time. */
    long sliceOf(long time) {
        return Math.floorDiv(Math.max(Long.MIN_VALUE / 4, Math.min(Long.MAX_VALUE / 4, time)), slice());
    }

    long slicesInWindow() {
        return window / slice() + 1;
    }

    long endOfWindow(long impression) {
        return plus(impression, window);
    }

    boolean isInTime(long label, long impression) {
        return label <= endOfWindow(impression);
    }

    /** When a label stops waiting for its impression. So an impression that is as late as this may have lost its label. */
    long givenUp(long time) {
        return plus(time, 2 * window);
    }

    long forgotten(long impression) {
        return plus(impression, memory);
    }
}
