package dev.flinkps.publish;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A published version, which may be larger than the heap: a consistent cut across all shards. It never changes, so threads may share it. */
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
    void forEachRow(String table, RowConsumer consumer);

    /** The names of the tables in which it has rows, or once had some, sorted. */
    List<String> tables();

    /** A copy of a whole row. Empty if it does not {@linkplain #has have} the key. */
    Optional<float[]> row(String table, long key);

    /** When it was cut, by the clock of server 0. Empty if it does not say, as one from the simulator does not. */
    Optional<Instant> cutAt();
}
