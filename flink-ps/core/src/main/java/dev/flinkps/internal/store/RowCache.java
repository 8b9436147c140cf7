package dev.flinkps.internal.store;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.placement.Sharding;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A write-back cache of one table's rows in primitive arrays, with second-chance eviction.
 *
 * <p>A row's place in the arrays is valid until the next lookup, which may evict it.
 */
final class RowCache {
    /** Changed since it was last written to the store. */
    private static final byte DIRTY = 1;
    /** Found in the cache since the eviction hand last passed. A row that is used only once, as most are, never gets this. */
    private static final byte USED = 2;
    /** Part of the model. A row that was only pulled is not, and is never stored. */
    private static final byte EXISTS = 4;
    /** Changed since the last checkpoint. */
    private static final byte UNLOGGED = 8;
    /** Some version of it is among the store's own rows. */
    private static final byte STORED = 16;
    /** Changed since the last published version. */
    private static final byte UNPUBLISHED = 32;

    private static final int WRITE_BACK_SPAN = 4096;
    private static final int WRITE_BATCH_BYTES = 1 << 18;

    /** Sets up the row of a key that the store does not have. */
    interface NewRow {
        void initialize(int place, long key);
    }

    private final RowArray rows;
    private final PlaceIndex index;
    private final KeyOrder order;
    private final RowStore store;
    private final RowLog log;
    private final Sharding sharding;
    private final int server;
    private final CacheBudget budget;
    private final NewRow newRow;

    /** The rows that this server has, cached or not. It is only for monitoring, and an estimate after rescaling. */
    long rowCount;

    long storeReads;
    final Changes changes = new Changes();
    private int size;
    private int hand;
    private boolean evicting;
    /** Whether the log may hold a row that has been erased. */
    private boolean logIsOutdated;
    /** While every stored row is also cached, a miss needs no read. */
    private boolean complete = true;

    /** Has every stored key. Null while the cache is complete, and after a restore of more rows than it holds. */
    private @Nullable KeyFilter storedKeys;

    /** The first row of {@code rows} lies outside the budget, so that every table can work. */
    RowCache(RowArray rows, RowStore store, Sharding sharding, int server, CacheBudget budget, NewRow newRow) {
        this.rows = rows;
        this.store = store;
        this.sharding = sharding;
        this.server = server;
        this.budget = budget;
        this.newRow = newRow;
        index = new PlaceIndex(rows);
        order = new KeyOrder(rows, index);
        log = new RowLog(store, rows.stride());
    }

    /** Fills an empty cache from a restored store: one scan is far cheaper than a read for each key. */
    void preload(String table, long estimatedRows) {
        for (int shard = sharding.firstShard(server); shard < sharding.firstShard(server + 1) && complete; shard++) {
            preloadRows(table, shard);
        }
        for (int shard = sharding.firstShard(server); shard < sharding.firstShard(server + 1); shard++) {
            int storedOn = shard;
            log.replay(shard, (key, cells) -> {
                requireOn(table, storedOn, key);
                int place = findOrLoad(key);
                rows.set(place, key, cells);
                rows.setFlags(place, rows.flags(place) | DIRTY | EXISTS);
            });
        }
        rowCount = complete ? size : estimatedRows;
    }

    /** A user's partitioner cannot be compared with that of the checkpoint, but its results can. */
    private void requireOn(String table, int shard, long key) {
        if (sharding.shardOf(key) != shard) {
            throw new BadInputException("The checkpoint has key " + key + " of table " + table + " on shard " + shard
                    + ", but this job's partitioner puts it on shard " + sharding.shardOf(key) + ".");
        }
    }

    private void preloadRows(String table, int shard) {
        for (Iterator<Map.Entry<Long, float[]>> stored = store.scan(shard); stored.hasNext(); ) {
            if (!hasRoom()) {
                complete = false;
                return;
            }
            Map.Entry<Long, float[]> row = stored.next();
            requireOn(table, shard, row.getKey());
            occupy(size++, row.getKey(), row.getValue());
        }
    }

    /** Writes hints for a range of keys, and fetches their rows. Rows may move. */
    void guess(long[] keys, int from, int to, int[] hints) {
        order.sortIfDue(size);
        order.guess(keys, from, to, hints);
        rows.prefetch(hints, from, to);
        markUsed(hints, from, to);
    }

    /** See {@link KeyOrder#readFirstValues}. Rows may move. */
    boolean readFirstValues(long[] keys, int from, int to, int[] places, float[] values) {
        order.sortIfDue(size);
        return order.readFirstValues(keys, from, to, places, values);
    }

    /** Whether a key that is not cached needs a read from the store. */
    boolean hasColdRows() {
        return !complete;
    }

    /**
     * Writes hints for the first {@code count} keys, and reads the rows that are not cached. It does so in the store's order,
     * in which neighbours share their blocks of index and filter.
     */
    void guessOrLoad(long[] keys, int count, int[] hints) {
        IntArrayList cold = new IntArrayList();
        for (int from = 0; from < count; from += TableShard.CHUNK) {
            guess(keys, from, Math.min(count, from + TableShard.CHUNK), hints);
        }
        // More would evict each other before their use.
        for (int i = 0; i < count && cold.size() < size / 4; i++) {
            if (hints[i] < 0 && mayBeCold(keys[i])) {
                cold.add(i);
            }
        }
        long[] shards =
                cold.intStream().mapToLong(i -> sharding.shardOf(keys[i])).toArray();
        long[] coldKeys = cold.intStream().mapToLong(i -> keys[i]).toArray();
        int[] sorted = IntStream.range(0, cold.size()).toArray();
        LongArrays.radixSortIndirect(sorted, shards, coldKeys, false);
        for (int i : sorted) {
            hints[cold.getInt(i)] = findOrLoad(coldKeys[i]);
        }
    }

    /** Spares the rows that were guessed from the next eviction. Until the cache is full, that would only be a write to memory. */
    private void markUsed(int[] places, int from, int to) {
        for (int i = from; evicting && i < to; i++) {
            if (places[i] >= 0) {
                rows.setFlags(places[i], rows.flags(places[i]) | USED);
            }
        }
    }

    /** The row's place, where {@code hint} is a place that it may have, or -1. */
    int find(long key, int hint) {
        return isAt(key, hint) ? hint : findOrLoad(key);
    }

    boolean isAt(long key, int place) {
        return place >= 0 && place < size && rows.key(place) == key;
    }

    boolean exists(int place) {
        return (rows.flags(place) & EXISTS) != 0;
    }

    Sharding sharding() {
        return sharding;
    }

    void markChanged(int place) {
        int flags = rows.flags(place);
        if ((flags & EXISTS) == 0) {
            rowCount++;
        }
        rows.setFlags(place, flags | DIRTY | EXISTS | UNLOGGED | UNPUBLISHED);
        order.onChange(place);
    }

    int size() {
        return size;
    }

    /** How many shards this server has. */
    int shards() {
        return sharding.firstShard(server + 1) - sharding.firstShard(server);
    }

    /** Drops a row that has expired. The last row takes its place. */
    void remove(int place) {
        int flags = rows.flags(place);
        if ((flags & STORED) != 0) {
            becomeIncomplete();
        }
        rowCount -= (flags & (EXISTS | STORED)) == EXISTS ? 1 : 0;
        order.giveUp();
        index.remove(place);
        if (place != --size) {
            index.remove(size);
            rows.move(size, place);
            index.add(rows.key(place), place);
        }
        hand = hand < size ? hand : 0;
    }

    /** Takes a key's row out of the model and out of the store. */
    void erase(long key) {
        int place = findOrLoad(key);
        int flags = rows.flags(place);
        if ((flags & STORED) != 0) {
            store.delete(sharding.shardOf(key), key);
        }
        newRow.initialize(place, key);
        rows.setFlags(place, 0);
        order.onChange(place);
        if ((flags & EXISTS) != 0) {
            rowCount--;
            logIsOutdated = true;
            changes.onExpired(key);
        }
    }

    /** Deletes those rows of the server's n-th shard which have expired and are not cached. */
    void removeStored(int nth, BiPredicate<Long, float[]> expired) {
        if (complete) {
            return;
        }
        int shard = sharding.firstShard(server) + nth;
        LongArrayList keys = new LongArrayList();
        store.scan(shard).forEachRemaining(row -> {
            if (index.find(row.getKey()) < 0 && expired.test(row.getKey(), row.getValue())) {
                keys.add(row.getKey().longValue());
            }
        });
        keys.forEach(key -> store.delete(shard, key));
        rowCount -= keys.size();
    }

    private int findOrLoad(long key) {
        int place = index.find(key);
        if (place < 0) {
            place = hasRoom() ? size++ : evict();
            boolean reads = mayBeCold(key);
            storeReads += reads ? 1 : 0;
            occupy(place, key, reads ? store.read(sharding.shardOf(key), key) : null);
        }
        return place;
    }

    /** For a key that is not cached. */
    private boolean mayBeCold(long key) {
        return !complete && (storedKeys == null || storedKeys.mayHave(key));
    }

    /** Called before the first stored row leaves, when the cache still knows all of them. */
    private void becomeIncomplete() {
        if (complete) {
            complete = false;
            storedKeys = new KeyFilter(rows.capacity());
            for (int place = 0; place < size; place++) {
                storedKeys.add(rows.key(place));
            }
        }
    }

    private void occupy(int place, long key, float @Nullable [] stored) {
        if (stored == null) {
            newRow.initialize(place, key);
        } else {
            rows.set(place, key, stored);
        }
        rows.setFlags(place, stored == null ? 0 : EXISTS | STORED);
        index.add(key, place);
        order.onNewRow(key);
    }

    private boolean hasRoom() {
        if (size == rows.capacity()) {
            int granted = budget.take(
                    Math.min(size, rows.maxCapacity() - size), rows.bytesPerRow() + PlaceIndex.BYTES_PER_ROW);
            if (granted > 0) {
                rows.growBy(granted);
                index.grow(size);
            }
        }
        return size < rows.capacity();
    }

    private int evict() {
        evicting = true;
        order.giveUp();
        while ((rows.flags(hand) & USED) != 0) {
            rows.setFlags(hand, rows.flags(hand) & ~USED);
            hand = (hand + 1) % size;
        }
        int victim = hand;
        hand = (hand + 1) % size;
        if ((rows.flags(victim) & DIRTY) != 0) {
            // The next victims go in the same write, which costs much less for each row.
            writeBack(victim, Math.min(size, victim + WRITE_BACK_SPAN), DIRTY | USED);
        }
        if (exists(victim)) {
            becomeIncomplete();
        }
        if ((rows.flags(victim) & UNPUBLISHED) != 0) {
            changes.onChangedRowEvicted(rows.key(victim));
        }
        index.remove(victim);
        return victim;
    }

    /** Makes the store hold every change. While the whole model is cached, no row is read back, and the log will do. */
    void flush() {
        if (evicting || !complete) {
            writeBack(0, size, DIRTY);
            log.clear();
        } else if (logIsOutdated || log.isWorthRewriting(size)) {
            log.clear();
            appendToLog(DIRTY);
        } else {
            appendToLog(UNLOGGED);
        }
        logIsOutdated = false;
    }

    private void appendToLog(int flag) {
        Int2ObjectMap<IntArrayList> placesByShard = new Int2ObjectOpenHashMap<>();
        for (int place = 0; place < size; place++) {
            if ((rows.flags(place) & flag) != 0) {
                rows.setFlags(place, rows.flags(place) & ~UNLOGGED);
                placesByShard
                        .computeIfAbsent(sharding.shardOf(rows.key(place)), unused -> new IntArrayList())
                        .add(place);
            }
        }
        placesByShard.int2ObjectEntrySet().forEach(entry -> log.append(entry.getIntKey(), rows, entry.getValue()));
    }

    /** Writes the rows in a range of places which have, of the flags in {@code mask}, only DIRTY. */
    private void writeBack(int from, int to, int mask) {
        Int2ObjectMap<LongArrayList> keysByShard = new Int2ObjectOpenHashMap<>();
        for (int place = from; place < to; place++) {
            if ((rows.flags(place) & mask) == DIRTY) {
                rows.setFlags(place, (rows.flags(place) & ~DIRTY) | STORED);
                keysByShard
                        .computeIfAbsent(sharding.shardOf(rows.key(place)), unused -> new LongArrayList())
                        .add(rows.key(place));
            }
        }
        keysByShard
                .int2ObjectEntrySet()
                .forEach(entry -> writeShard(entry.getIntKey(), entry.getValue().toLongArray()));
    }

    private void writeShard(int shard, long[] keys) {
        // RocksDB inserts fastest in key order.
        Arrays.sort(keys);
        Map<Long, float[]> changed = new LinkedHashMap<>();
        for (int i = 0; i < keys.length; i++) {
            if (storedKeys != null) {
                storedKeys.add(keys[i]);
            }
            changed.put(keys[i], rows.copy(index.find(keys[i])));
            if (i == keys.length - 1 || changed.size() * rows.bytesPerRow() >= WRITE_BATCH_BYTES) {
                store.write(shard, changed);
                changed.clear();
            }
        }
    }

    /** Visits the rows that have changed since the last call, or all; and the keys that expired, with what they hold now. */
    void forEachChange(boolean all, BiConsumer<Long, float @Nullable []> expired, RowVisitor changed) {
        boolean everything = all || changes.overflowed;
        if (everything) {
            forEachRow(changed);
        }
        float[] cells = new float[rows.stride()];
        for (int place = 0; place < size; place++) {
            if ((rows.flags(place) & UNPUBLISHED) != 0) {
                rows.setFlags(place, rows.flags(place) & ~UNPUBLISHED);
                changes.changed.remove(rows.key(place));
                if (!everything) {
                    rows.read(place, cells.length, cells, 0);
                    changed.visit(rows.key(place), cells);
                }
            }
        }
        if (!everything) {
            changes.changed.forEach(key -> Optional.ofNullable(peek(key)).ifPresent(row -> changed.visit(key, row)));
        }
        if (!all) {
            changes.expired.forEach(key -> expired.accept(key, peek(key)));
        }
        changes.startVersion();
    }

    private float @Nullable [] peek(long key) {
        int place = index.find(key);
        return place >= 0
                ? (exists(place) ? rows.copy(place) : null)
                : complete ? null : store.read(sharding.shardOf(key), key);
    }

    /** Visits every row of the model on this server, in no particular order. */
    void forEachRow(RowVisitor visitor) {
        if (!complete) {
            flush();
            for (int shard = sharding.firstShard(server); shard < sharding.firstShard(server + 1); shard++) {
                store.scan(shard).forEachRemaining(row -> visitor.visit(row.getKey(), row.getValue()));
            }
            return;
        }
        // Whoever saves them sorts them by key, which here costs far less.
        order.sort(size);
        float[] cells = new float[rows.stride()];
        for (int place = 0; place < size; place++) {
            if ((rows.flags(place) & EXISTS) != 0) {
                rows.read(place, cells.length, cells, 0);
                visitor.visit(rows.key(place), cells);
            }
        }
    }
}
