package dev.flinkps.publish;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * What has become of a run's versions so far.
 *
 * @param lastPassed the number of the newest that has passed, or 0
 * @param recentHeldBack the last {@link #RECENT} that were held back, oldest first
 */
public record VersionTally(long passed, long heldBack, long lastPassed, List<VersionInfo> recentHeldBack)
        implements Serializable {
    public static final int RECENT = 100;
    public static final VersionTally NONE = new VersionTally(0, 0, 0, List.of());

    public VersionTally {
        recentHeldBack = List.copyOf(recentHeldBack);
    }

    /** The newest version, if it was held back. */
    public Optional<VersionInfo> newestIfHeldBack() {
        return recentHeldBack.stream().reduce((older, newer) -> newer).filter(held -> held.number() > lastPassed);
    }
}
