package dev.flinkps.update;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Evaluates a schedule once a round, not once a key. */
final class Rate implements Serializable {
    private static final long serialVersionUID = 1L;

    private record Known(long round, double rate) {}

    private final Schedule schedule;
    // One immutable pair, so that threads which share a function never see the rate of another round.
    private transient @Nullable Known known;

    Rate(Schedule schedule) {
        this.schedule = schedule;
    }

    double at(long round) {
        Known last = known;
        if (last == null || last.round != round) {
            last = new Known(round, schedule.rate(round));
            known = last;
        }
        return last.rate;
    }
}
