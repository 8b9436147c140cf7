package dev.flinkps.internal.store;

import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A store on the heap, for running the state machines without Flink. */
public class MemoryRowStore implements RowStore {
    private final Map<Integer, Map<Long, float[]>> shards = new HashMap<>();

    private final Map<Integer, Map<Integer, byte[]>> logs = new HashMap<>();

    private Map<Integer, byte[]> log(int shard) {
        return logs.computeIfAbsent(shard, unused -> new HashMap<>());
    }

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
    public void delete(int shard, long key) {
        shard(shard).remove(key);
    }

    @Override
    public Iterator<Map.Entry<Long, float[]>> scan(int shard) {
        return shard(shard).entrySet().iterator();
    }

    @Override
    public byte @Nullable [] readBlock(int shard, int number) {
        return log(shard).get(number);
    }

    @Override
    public void writeBlock(int shard, int number, byte[] block) {
        log(shard).put(number, block);
    }

    @Override
    public void clearBlocks(int shard) {
        logs.remove(shard);
    }

    /** Takes over one shard's rows. Stored arrays never change, so the two stores can share them. */
    public void copyShard(int shard, MemoryRowStore from) {
        write(shard, from.shard(shard));
        log(shard).putAll(from.log(shard));
    }
}
