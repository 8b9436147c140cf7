package dev.flinkps.ml.labels;

import java.time.Duration;
import java.util.Map;

/**
 * How far a {@link LabelJoin} has come.
 *
 * @param counts empty while the join does not run
 * @param silence for how long the labels' time has stood still behind that of the impressions, or zero
 */
public record JoinStatus(Map<JoinCount, Long> counts, Duration silence) {
    public long count(JoinCount what) {
        return counts.getOrDefault(what, 0L);
    }

    /** The impressions whose window is open. */
    public long waiting() {
        return count(JoinCount.IMPRESSIONS)
                - count(JoinCount.POSITIVES)
                - count(JoinCount.NEGATIVES)
                - count(JoinCount.UNOBSERVED_IMPRESSIONS);
    }
}
