package dev.flinkps.table;

import dev.flinkps.internal.check.Check;
import java.io.Serializable;

/**
 * Places a table's keys on the job's logical shards. Each server holds one run of neighbouring shards, so a placement
 * holds at any server count. Stored state depends on it: a restore under another one is refused.
 */
@FunctionalInterface
public interface Partitioner extends Serializable {
    /** From 0 to {@code shards - 1}. It must depend on its arguments alone. */
    int shard(long key, int shards);

    /** Spreads keys of any pattern evenly. This is the default. */
    static Partitioner hash() {
        return Partitioners.Hash.INSTANCE;
    }

    /** Cuts the keys from {@code from} up to {@code to}, exclusive, into equal runs. Others go to the nearest run. */
    static Partitioner range(long from, long to) {
        Check.that(from < to, "the range from " + from + " to " + to + " is empty");
        return new Partitioners.Range(from, to);
    }
}
