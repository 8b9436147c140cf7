package dev.flinkps.table;

import dev.flinkps.internal.hash.KeyHash;

/** The built-in partitioners. Stored state depends on them, and on the text that describes each, so neither may change. */
final class Partitioners {
    private Partitioners() {}

    enum Hash implements Partitioner {
        INSTANCE;

        @Override
        public int shard(long key, int shards) {
            return KeyHash.shardOf(key, shards);
        }

        @Override
        public String toString() {
            return "hash";
        }
    }

    record Range(long from, long to) implements Partitioner {
        @Override
        public int shard(long key, int shards) {
            double fraction = ((double) key - (double) from) / ((double) to - (double) from);
            return (int) Math.max(0, Math.min(shards - 1, fraction * shards));
        }

        @Override
        public String toString() {
            return "range " + from + " to " + to;
        }
    }

    /** Spaces a tensor's blocks evenly, from a shard that its name picks, so that small tensors spread out too. */
    record Blocks(long name, long blocks) implements Partitioner {
        @Override
        public int shard(long block, int shards) {
            return (int) ((KeyHash.shardOf(name, shards) + block * shards / blocks) % shards);
        }

        @Override
        public String toString() {
            return "block";
        }
    }
}
