package dev.flinkps.internal.store;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;

/**
 * The keys of one table that the next version must mention, though their rows have left the cache. Changed rows that are
 * still cached have a flag there.
 */
final class Changes {
    /** Past this many, the next version simply carries all of this server's rows. */
    private static final int MOST_CHANGED_KEYS = 1 << 22;

    final LongOpenHashSet changed = new LongOpenHashSet();
    final LongOpenHashSet expired = new LongOpenHashSet();
    boolean overflowed;
    /** Off until a first version has been published. */
    private boolean tracking;

    void onChangedRowEvicted(long key) {
        if (tracking && !overflowed && changed.add(key) && changed.size() > MOST_CHANGED_KEYS) {
            overflowed = true;
            changed.clear();
        }
    }

    void onExpired(long key) {
        if (tracking) {
            expired.add(key);
        }
    }

    void startVersion() {
        tracking = true;
        overflowed = false;
        changed.clear();
        expired.clear();
    }
}
