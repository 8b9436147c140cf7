package dev.flinkps.internal.store;

import java.util.stream.IntStream;

/**
 * Where a key lives. Keys map to a fixed number of logical shards, and each server owns a run of them: the same run
 * that Flink gives it as key groups. Stored state depends on both functions, so they must never change.
 */
public final class Sharding {
    private final int servers;
    private final int[] serverOfShard;

    public Sharding(int shards, int servers) {
        this.servers = servers;
        serverOfShard = IntStream.range(0, shards)
                .map(shard -> shard * servers / shards)
                .toArray();
    }

    public int shards() {
        return serverOfShard.length;
    }

    public int servers() {
        return servers;
    }

    public int shardOf(long key) {
        return (int) (((mix(key) >>> 32) * shards()) >>> 32);
    }

    public int serverOfShard(int shard) {
        return serverOfShard[shard];
    }

    public int serverOf(long key) {
        return serverOfShard[shardOf(key)];
    }

    /** The first shard of {@code server}; the next server's first ends its run. */
    public int firstShard(int server) {
        return (server * shards() + servers - 1) / servers;
    }

    /** The output function of SplitMix64: a bijection in which every bit of the input affects every bit of the result. */
    static long mix(long value) {
        long z = value + 0x9e3779b97f4a7c15L;
        z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }
}
