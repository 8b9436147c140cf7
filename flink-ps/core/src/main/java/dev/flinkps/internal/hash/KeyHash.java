package dev.flinkps.internal.hash;

/** Spreads keys over shards. Stored state depends on these functions, so they must never change. */
public final class KeyHash {
    public static final long HIGHEST = 0xffff_ffffL;

    private KeyHash() {}

    /** From 0 to {@link #HIGHEST}. Each shard has one stretch of these, however many shards there are. */
    public static long of(long key) {
        return mix(key) >>> 32;
    }

    public static int shardOfHash(long hash, int shards) {
        return (int) ((hash * shards) >>> 32);
    }

    public static int shardOf(long key, int shards) {
        return shardOfHash(of(key), shards);
    }

    /** The output function of SplitMix64: a bijection in which every bit of the input affects every bit of the result. */
    public static long mix(long value) {
        long z = value + 0x9e3779b97f4a7c15L;
        z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }
}
