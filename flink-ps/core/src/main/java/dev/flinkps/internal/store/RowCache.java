package dev.flinkps.internal.store;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * A write-back cache of one table's rows in primitive arrays, with second-chance eviction.
 *
 * <p>A row's place in the arrays is valid until the next lookup, which may evict it.
 */
final class RowCache {
    /** Changed since it was last written to the store. */
    private static final byte DIRTY = 1;
    /** Looked up since the eviction hand last passed. */
    private static final byte USED = 2;
    /** Part of the model. A row that was only pulled is not, and is never stored. */
    private static final byte EXISTS = 4;

    /** A key, flags and an entry of the index at its emptiest. */
    private static final int OVERHEAD_BYTES = 8 + 1 + 32;

    private static final int MAX_ARRAY_LENGTH = 1 << 29;
    private static final int WRITE_BACK_SPAN = 4096;
    private static final int WRITE_BATCH_CELLS = 1 << 15;

    private final RowStore store;
    private final Sharding sharding;
    private final int server;
    private final int stride;
    private final CacheBudget budget;
    private final RowVisitor initializer;
    private final Long2IntOpenHashMap index = new Long2IntOpenHashMap();

    // One row lies outside the budget, so that every table can work.
    private long[] keys = new long[1];
    private byte[] flags = new byte[1];
    private float[] cells;
    private int size;
    private int hand;
    /** While every stored row is also cached, a miss needs no read. */
    private boolean complete = true;

    RowCache(RowStore store, Sharding sharding, int server, int stride, CacheBudget budget, RowVisitor initializer) {
        this.store = store;
        this.sharding = sharding;
        this.server = server;
        this.stride = stride;
        this.budget = budget;
        this.initializer = initializer;
        cells = new float[stride];
        index.defaultReturnValue(-1);
    }

    /** Fills an empty cache from a restored store: one scan is far cheaper than a read for each key. */
    void preload() {
        for (Iterator<Map.Entry<Long, float[]>> rows = storedRows(); rows.hasNext(); ) {
            if (size == keys.length && !grow()) {
                complete = false;
                return;
            }
            Map.Entry<Long, float[]> row = rows.next();
            occupy(size++, row.getKey(), row.getValue());
        }
    }

    float[] cells() {
        return cells;
    }

    /** The row's place, where {@code hint} is a place that it had earlier, or -1. */
    int find(long key, int hint) {
        return hint >= 0 && keys[hint] == key ? hint : find(key);
    }

    int find(long key) {
        int place = index.get(key);
        if (place < 0) {
            return load(key);
        }
        flags[place] |= USED;
        return place;
    }

    void markChanged(int place) {
        flags[place] = DIRTY | USED | EXISTS;
    }

    private int load(long key) {
        int place = size < keys.length || grow() ? size++ : evict();
        occupy(place, key, complete ? null : store.read(sharding.shardOf(key), key));
        return place;
    }

    private void occupy(int place, long key, float @Nullable [] stored) {
        keys[place] = key;
        index.put(key, place);
        if (stored == null) {
            flags[place] = USED;
            initializer.visit(key, cells, place * stride);
        } else {
            flags[place] = USED | EXISTS;
            System.arraycopy(stored, 0, cells, place * stride, stride);
        }
    }

    private boolean grow() {
        int wanted = Math.min(Math.max(16, size / 2), MAX_ARRAY_LENGTH / stride - size);
        int granted = budget.take(wanted, (long) stride * Float.BYTES + OVERHEAD_BYTES);
        if (granted > 0) {
            keys = Arrays.copyOf(keys, size + granted);
            flags = Arrays.copyOf(flags, size + granted);
            cells = Arrays.copyOf(cells, (size + granted) * stride);
        }
        return granted > 0;
    }

    private int evict() {
        while ((flags[hand] & USED) != 0) {
            flags[hand] &= ~USED;
            hand = (hand + 1) % size;
        }
        int victim = hand;
        hand = (hand + 1) % size;
        if ((flags[victim] & DIRTY) != 0) {
            // The next victims go in the same write, which costs much less for each row.
            writeBack(victim, Math.min(size, victim + WRITE_BACK_SPAN), DIRTY | USED);
        }
        complete &= (flags[victim] & EXISTS) == 0;
        index.remove(keys[victim]);
        return victim;
    }

    /** Writes every changed row to the store. */
    void flush() {
        writeBack(0, size, DIRTY);
    }

    /** Writes the rows in a range of places which have, of the flags in {@code mask}, only DIRTY. */
    private void writeBack(int from, int to, int mask) {
        Int2ObjectMap<IntArrayList> placesByShard = new Int2ObjectOpenHashMap<>();
        for (int place = from; place < to; place++) {
            if ((flags[place] & mask) == DIRTY) {
                flags[place] &= ~DIRTY;
                placesByShard
                        .computeIfAbsent(sharding.shardOf(keys[place]), unused -> new IntArrayList())
                        .add(place);
            }
        }
        placesByShard.int2ObjectEntrySet().forEach(entry -> writeShard(entry.getIntKey(), entry.getValue()));
    }

    private void writeShard(int shard, IntArrayList places) {
        // RocksDB inserts fastest in its own key order.
        places.unstableSort((a, b) -> Long.compareUnsigned(keys[a], keys[b]));
        Map<Long, float[]> rows = new LinkedHashMap<>();
        for (int i = 0; i < places.size(); i++) {
            int place = places.getInt(i);
            rows.put(keys[place], Arrays.copyOfRange(cells, place * stride, (place + 1) * stride));
            if (i == places.size() - 1 || rows.size() * stride >= WRITE_BATCH_CELLS) {
                store.write(shard, rows);
                rows.clear();
            }
        }
    }

    /** Visits every row of the model on this server, in no particular order. */
    void forEachRow(RowVisitor visitor) {
        if (!complete) {
            flush();
            storedRows().forEachRemaining(row -> visitor.visit(row.getKey(), row.getValue(), 0));
            return;
        }
        for (int place = 0; place < size; place++) {
            if ((flags[place] & EXISTS) != 0) {
                visitor.visit(keys[place], cells, place * stride);
            }
        }
    }

    /** One shard after the other, without buffering any. */
    private Iterator<Map.Entry<Long, float[]>> storedRows() {
        return new Iterator<>() {
            private int shard = sharding.firstShard(server);
            private Iterator<Map.Entry<Long, float[]>> rows = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                while (!rows.hasNext() && shard < sharding.firstShard(server + 1)) {
                    rows = store.scan(shard++);
                }
                return rows.hasNext();
            }

            @Override
            public Map.Entry<Long, float[]> next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return rows.next();
            }
        };
    }
}
