package dev.flinkps.internal.store;

import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A store on the heap, for running the state machines without Flink. */
public final class MemoryRowStore implements RowStore {
    private final Map<Integer, Map<Long, float[]>> shards = new HashMap<>();

    private Map<Long, float[]> shard(int shard) {
        return shards.computeIfAbsent(shard, unused -> new TreeMap<>());
    }

    @Override
    public float @Nullable [] read(int shard, long key) {
        return shard(shard).get(key);
    }

    @Override
    public void write(int shard, Map<Long, float[]> rows) {
        shard(shard).putAll(rows);
    }

    @Override
    public Iterator<Map.Entry<Long, float[]>> scan(int shard) {
        return shard(shard).entrySet().iterator();
    }

    /** Takes over one shard's rows. Stored arrays never change, so the two stores can share them. */
    public void copyShard(int shard, MemoryRowStore from) {
        write(shard, from.shard(shard));
    }
}
