package dev.flinkps.internal.store;

import dev.flinkps.table.Partitioner;

/** The built-in partitioners. Stored state depends on them, so they must never change. */
public final class Placements {
    private Placements() {}

    public enum Hash implements Partitioner {
        INSTANCE;

        public static final long HIGHEST = 0xffff_ffffL;

        /** From 0 to {@link #HIGHEST}. Each shard has one stretch of these, however many shards there are. */
        public static long of(long key) {
            return Sharding.mix(key) >>> 32;
        }

        public static int shardOfHash(long hash, int shards) {
            return (int) ((hash * shards) >>> 32);
        }

        @Override
        public int shard(long key, int shards) {
            return shardOfHash(of(key), shards);
        }
    }

    public record Range(long from, long to) implements Partitioner {
        @Override
        public int shard(long key, int shards) {
            double fraction = ((double) key - (double) from) / ((double) to - (double) from);
            return (int) Math.max(0, Math.min(shards - 1, fraction * shards));
        }
    }

    /** Spaces a tensor's blocks evenly, from a shard that its name picks, so that small tensors spread out too. */
    public record Blocks(long name, long blocks) implements Partitioner {
        @Override
        public int shard(long block, int shards) {
            return (int) ((Hash.INSTANCE.shard(name, shards) + block * shards / blocks) % shards);
        }
    }

    static String describe(Partitioner partitioner) {
        if (partitioner instanceof Range range) {
            return "range " + range.from + " to " + range.to;
        }
        return partitioner instanceof Hash ? "hash" : partitioner instanceof Blocks ? "block" : "a custom function";
    }
}
