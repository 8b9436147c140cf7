package dev.flinkps.internal.store;

import dev.flinkps.internal.hash.KeyHash;

/**
 * Knows of most keys that were never added, which spares a read from the store for each new key. It is a Bloom filter with all of a key's
 * bits in one word, so a lookup costs one cache miss. With ten keys to a word it is wrong about one new key in sixteen, and never about another.
 */
final class KeyFilter {
    private final long[] words;

    KeyFilter(int words) {
        this.words = new long[words];
    }

    void add(long key) {
        long hash = hashOf(key);
        words[wordOf(hash)] |= bitsOf(hash);
    }

    boolean mayHave(long key) {
        long hash = hashOf(key);
        return (~words[wordOf(hash)] & bitsOf(hash)) == 0;
    }

    /** The keys of one server agree in the high bits of their first hash. */
    private static long hashOf(long key) {
        return KeyHash.mix(KeyHash.mix(key));
    }

    private int wordOf(long hash) {
        return (int) (((hash >>> 32) * words.length) >>> 32);
    }

    private static long bitsOf(long hash) {
        return 1L << (hash & 63) | 1L << (hash >>> 6 & 63) | 1L << (hash >>> 12 & 63);
    }
}
