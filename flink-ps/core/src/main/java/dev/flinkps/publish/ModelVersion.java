package dev.flinkps.publish;

import dev.flinkps.model.Model;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A published version in memory: a consistent cut across all shards. It never changes, so threads may share it. */
public interface ModelVersion extends ModelView {
    /** From 1, and rising. A restore may skip numbers, but never uses one again that a reader has seen. */
    long number();

    /** How many examples it has learned. */
    long examples();

    /** What the job chose to publish beside the rows. */
    Map<String, String> properties();

    /** What its reader took in between the version before and this one. */
    long bytesReceived();

    /** Visits a table's rows in no particular order.  */
    void forEachRow(String table, Model.RowConsumer consumer);

    /** The names of the tables in which it has rows, or once had some, sorted. */
    default List<String> tables() {
        return List.of();
    }

    /** A copy of a whole row. Empty if it does not {@linkplain #has have} the key. */
    default Optional<float[]> row(String table, long key) {
        List<float[]> found = new ArrayList<>();
        forEachRow(table, (other, values) -> {
            if (other == key) {
                found.add(values.clone());
            }
        });
        return found.stream().findAny();
    }

    /** When it was cut, by the clock of server 0. Empty for a version from the simulator or from release 0.1. */
    default Optional<Instant> cutAt() {
        return Optional.empty();
    }
}
