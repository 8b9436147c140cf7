package dev.flinkps.publish;

import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What is known of a published version without its rows.
 *
 * @param cutMillis when it was cut or rolled back to, since 1970, or 0 if that is not known
 * @param figures what a {@link Judge} has measured, if one has
 * @param reasons why it was held back. There are none for a version that has passed
 * @param rollbackOf the version whose rows a rollback has published under this number, or 0
 */
public record VersionInfo(
        long number, long examples, long cutMillis, Map<String, Double> figures, List<String> reasons, long rollbackOf)
        implements Serializable {
    public VersionInfo {
        figures = Collections.unmodifiableMap(new TreeMap<>(figures));
        reasons = List.copyOf(reasons);
    }

    public boolean heldBack() {
        return !reasons.isEmpty();
    }
}
