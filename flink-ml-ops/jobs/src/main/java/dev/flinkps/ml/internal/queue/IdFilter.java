package dev.flinkps.ml.internal.queue;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A Bloom filter of the hashes of ids. All bits of a hash are in one word, so that a test reads memory once. */
public final class IdFilter {
    private static final int IDS_IN_A_WORD = 4;

    /** A power of two of them. */
    private long[] words;

    private IdFilter(long[] words) {
        this.words = words;
    }

    public static IdFilter forAtMost(long ids, long mostBytes) {
        long words = Math.min(2 * (ids / IDS_IN_A_WORD) + 1, Math.max(1, mostBytes / Long.BYTES));
        return new IdFilter(new long[Math.toIntExact(Long.highestOneBit(words))]);
    }

    public static IdFilter read(byte[] stored) {
        long[] words = new long[stored.length / Long.BYTES];
        ByteBuffer.wrap(stored).asLongBuffer().get(words);
        return new IdFilter(words);
    }

    public byte[] stored() {
        ByteBuffer bytes = ByteBuffer.allocate(words.length * Long.BYTES);
        bytes.asLongBuffer().put(words);
        return bytes.array();
    }

    /** A shift uses only the lowest six bits of its distance. */
    private static long bitsOf(long hash) {
        return 1L << (hash >>> 32)
                | 1L << (hash >>> 38)
                | 1L << (hash >>> 44)
                | 1L << (hash >>> 50)
                | 1L << (hash >>> 56);
    }

    public void add(long hash) {
        words[(int) hash & (words.length - 1)] |= bitsOf(hash);
    }

    public boolean mayHave(long hash) {
        long bits = bitsOf(hash);
        return (words[(int) hash & (words.length - 1)] & bits) == bits;
    }

    public long bytes() {
        return (long) words.length * Long.BYTES;
    }

    /** It then takes more ids for its own, and still misses none. */
    public void halve() {
        long[] half = Arrays.copyOf(words, words.length / 2);
        for (int at = 0; at < half.length; at++) {
            half[at] |= words[half.length + at];
        }
        words = half;
    }
}
