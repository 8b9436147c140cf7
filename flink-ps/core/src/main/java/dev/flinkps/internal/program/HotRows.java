package dev.flinkps.internal.program;

import dev.flinkps.internal.hash.KeyHash;
import dev.flinkps.table.Partitioner;
import java.util.Arrays;

/**
 * A worker's copies of often-pulled rows. A key has one place, which it keeps while it is asked for more often than its
 * rivals for that place. Each copy notes how many rounds were closed when it was read, so it is never served too stale.
 */
final class HotRows {
    private static final int MAX_CREDIT = 15;
    private static final long EMPTY = -1;

    private final int width;
    private final long[] keys;
    private final long[] closed;
    private final long[] generations;
    private final byte[] credit;
    private final float[] values;
    private long generation;

    HotRows(int capacity, int width) {
        this.width = width;
        keys = new long[capacity];
        closed = new long[capacity];
        generations = new long[capacity];
        credit = new byte[capacity];
        values = new float[capacity * width];
        Arrays.fill(generations, EMPTY);
    }

    private int placeOf(long key) {
        // Mixed once more than for sharding, which a user's keys may follow.
        return Partitioner.hash().shard(KeyHash.mix(key), keys.length);
    }

    /** Copies the row if it is here and was read after {@code needs} rounds had closed. */
    boolean read(long key, long needs, float[] into, int row) {
        int place = placeOf(key);
        if (keys[place] != key) {
            credit[place] = (byte) Math.max(0, credit[place] - 1);
            return false;
        }
        credit[place] = (byte) Math.min(MAX_CREDIT, credit[place] + 1);
        if (generations[place] != generation || closed[place] < needs) {
            return false;
        }
        System.arraycopy(values, place * width, into, row * width, width);
        return true;
    }

    void offer(long key, long closedRounds, float[] from, int row) {
        int place = placeOf(key);
        if (keys[place] == key || credit[place] == 0) {
            keys[place] = key;
            closed[place] = closedRounds;
            generations[place] = generation;
            System.arraycopy(from, row * width, values, place * width, width);
        }
    }

    /** Drops the copies, but not what is known of which keys are hot. */
    void invalidate() {
        generation++;
    }
}
