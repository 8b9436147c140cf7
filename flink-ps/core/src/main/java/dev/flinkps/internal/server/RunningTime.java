package dev.flinkps.internal.server;

import dev.flinkps.table.ParameterTable;
import java.util.List;

/**
 * The clock by which rows age. It counts only time in which the server gets pushes, so that an outage or a quiet
 * weekend does not wipe the model: a gap counts as a tenth of the shortest idle time at most.
 */
final class RunningTime {
    private final long longestGapMillis;
    private long millis;
    private long gapMillis;

    RunningTime(List<ParameterTable> tables) {
        longestGapMillis = tables.stream()
                        .mapToLong(ParameterTable::idleSeconds)
                        .filter(idle -> idle > 0)
                        .min()
                        .orElse(0)
                * 100;
    }

    int seconds() {
        return (int) (millis / 1000);
    }

    void resumeAt(int seconds) {
        millis = Math.max(millis, seconds * 1000L);
    }

    /** Says whether a new second has begun. */
    boolean pass(long moreMillis, boolean endsGap) {
        int before = seconds();
        gapMillis += moreMillis;
        if (endsGap) {
            millis += Math.min(gapMillis, longestGapMillis);
            gapMillis = 0;
        }
        return seconds() > before;
    }
}
