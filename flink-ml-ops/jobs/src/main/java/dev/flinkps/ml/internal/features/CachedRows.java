package dev.flinkps.ml.internal.features;

import it.unimi.dsi.fastutil.longs.Long2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows in a {@link ShardStore}, behind a cache that writes them back when they leave it or a checkpoint is due. A <em>sweep</em> goes over all
 * stored rows, and evicts those that have expired. One is due at the start, and whenever there have been twice as many changes as rows.
 */
final class CachedRows<R> {
    private static final long FEWEST_CHANGES_FOR_A_SWEEP = 200_000;

    /** So a job that is quiet also sweeps, at the soonest after a thousand looks. */
    private static final long CHANGES_FOR_A_LOOK = 200;

    /** How rows are stored. */
    interface Form<R> {
        byte[] encode(R row) throws IOException;

        /** Null for one that is of no use any more. */
        @Nullable
        R decode(byte[] stored) throws IOException;

        int heapBytes(R row);
    }

    /** Hears the rows of a sweep, and says whether each stays. */
    interface Visitor<R> {
        boolean keeps(long key, R row, byte[] stored) throws IOException;
    }

    private static final class Slot<R> {
        final R row;
        int bytes;
        boolean isDirty;

        Slot(R row) {
            this.row = row;
        }
    }

    private final ShardStore store;
    private final Form<R> form;
    private final long mostBytes;
    private final Long2ObjectLinkedOpenHashMap<Slot<R>> oldestFirst = new Long2ObjectLinkedOpenHashMap<>();

    /** By group. A key may have been written since it was listed. */
    private final LongArrayList[] dirty;

    private long bytes;

    /** Whether the store has no row that the cache lacks, so that a new key needs no read. */
    private boolean hasAll;

    private long changesUntilSweep;
    private long rowsOfSweep;

    /** The group that a sweep takes next, or -1 between sweeps. */
    private int sweeping = -1;

    CachedRows(ShardStore store, Form<R> form, long mostBytes, boolean isEmpty) {
        this.store = store;
        this.form = form;
        this.mostBytes = mostBytes;
        hasAll = isEmpty;
        dirty = Stream.generate(LongArrayList::new).limit(store.groups()).toArray(LongArrayList[]::new);
    }

    private int groupOf(long key) {
        return store.groupOf(Block.shardOf(key));
    }

    /** After changing the row, {@link #put} it. */
    @Nullable
    R get(long key) throws IOException {
        Slot<R> slot = oldestFirst.getAndMoveToLast(key);
        if (slot != null || hasAll) {
            return slot == null ? null : slot.row;
        }
        byte[] stored = store.get(groupOf(key), key);
        R row = stored == null ? null : form.decode(stored);
        if (row != null) {
            var unused = cache(key, row);
        }
        return row;
    }

    void put(long key, R row) throws IOException {
        Slot<R> slot = cache(key, row);
        if (!slot.isDirty) {
            slot.isDirty = true;
            LongArrayList keys = dirty[groupOf(key)];
            keys.add(key);
            if (keys.size() > oldestFirst.size()) {
                // Without checkpoints, the list would grow with every key that has ever been cached.
                save(groupOf(key));
            }
        }
        changesUntilSweep--;
    }

    /** The row stays, however large it is, while others make room. */
    private Slot<R> cache(long key, R row) throws IOException {
        Slot<R> slot = oldestFirst.get(key);
        if (slot == null) {
            slot = new Slot<>(row);
            oldestFirst.putAndMoveToLast(key, slot);
        }
        int size = form.heapBytes(row);
        bytes += size - slot.bytes;
        slot.bytes = size;
        while (bytes > mostBytes && oldestFirst.firstLongKey() != key) {
            write(oldestFirst.firstLongKey());
            bytes -= oldestFirst.removeFirst().bytes;
            hasAll = false;
        }
        return slot;
    }

    private void write(long key) throws IOException {
        Slot<R> slot = oldestFirst.get(key);
        if (slot != null && slot.isDirty) {
            store.put(groupOf(key), key, form.encode(slot.row));
            slot.isDirty = false;
        }
    }

    /** In the order of the keys, in which RocksDB takes them fastest. */
    private void save(int group) throws IOException {
        dirty[group].unstableSort(null);
        for (int at = 0; at < dirty[group].size(); at++) {
            write(dirty[group].getLong(at));
        }
        dirty[group].clear();
    }

    /** Leaves nothing that is only on the heap. */
    void save() throws IOException {
        for (int group = 0; group < dirty.length; group++) {
            save(group);
        }
    }

    /** Says whether a sweep should start. */
    boolean isSweepDue() {
        changesUntilSweep -= CHANGES_FOR_A_LOOK;
        return sweeping < 0 && changesUntilSweep < 0;
    }

    /** It takes the place of one that is under way. */
    void startSweep() {
        sweeping = 0;
        rowsOfSweep = 0;
    }

    /** Goes on for about so long, and says whether a sweep has ended with that. */
    boolean sweep(long nanos, Visitor<R> visitor) throws IOException {
        for (long start = System.nanoTime();
                sweeping >= 0 && sweeping < dirty.length && System.nanoTime() - start < nanos;
                sweeping++) {
            save(sweeping);
            store.sift(sweeping, (key, stored) -> sift(key, stored, visitor));
        }
        if (sweeping < dirty.length) {
            return false;
        }
        sweeping = -1;
        changesUntilSweep = 2 * rowsOfSweep + FEWEST_CHANGES_FOR_A_SWEEP;
        return true;
    }

    private boolean sift(long key, byte[] stored, Visitor<R> visitor) throws IOException {
        R row = form.decode(stored);
        if (row != null && visitor.keeps(key, row, stored)) {
            rowsOfSweep++;
            return true;
        }
        Slot<R> slot = oldestFirst.remove(key);
        bytes -= slot == null ? 0 : slot.bytes;
        return false;
    }
}
