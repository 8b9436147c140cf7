package dev.flinkps.ml.internal.roll;

import dev.flinkps.ml.internal.events.EventReader;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.table.Keys;
import java.io.Serializable;
import java.util.List;

/**
 * When a record repeats another, and when a label counts. Times are in milliseconds.
 *
 * @param windows that of each head's feed. None if the labels are in the records
 * @param memory for how long an id is known
 */
public record IdRules(List<Long> windows, long memory) implements Serializable {
    /** In place of the identity of a record that has no id. */
    public static final long NOBODY = 0;

    public boolean hasFeeds() {
        return !windows.isEmpty();
    }

    public static long identityOf(String id) {
        return Keys.of(id) | 1L << 62;
    }

    /** Without a join, nothing says that ids are unique. So a repeat must then have all of the other's cells, but for its time. */
    public long identityOf(String id, EventReader reader, TableRow row) {
        return id.isEmpty() ? NOBODY : hasFeeds() ? identityOf(id) : reader.hashWithoutTime(row) | 1L << 62;
    }
}
