package dev.flinkps.ml.labels;

import java.io.Serializable;

/** The settings of a {@link LabelJoin}. Times are in milliseconds. */
record JoinRules(long window, long memory, long longestWait, double negativeRate) implements Serializable {
    /** Does not overflow at the end of time. */
    static long plus(long time, long span) {
        return time > Long.MAX_VALUE - span ? Long.MAX_VALUE : time + span;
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
