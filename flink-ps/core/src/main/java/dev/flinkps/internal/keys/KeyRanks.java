package dev.flinkps.internal.keys;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/**
 * Numbers a set of small keys in their order, with a bit and a half for each possible key. That stays in the CPU's cache where a
 * table of places would not, and rows in key order are then read as a stream.
 */
public final class KeyRanks {
    private long[] bits = {};

    /** For each word, the keys in the words before it. */
    private int[] before = {};

    private int words;

    /** Whether it pays for so many keys, where {@code usedBits} has the bits of them all. */
    public static boolean suits(long usedBits, int keys) {
        return usedBits >>> (Integer.SIZE - 1) == 0 && usedBits / Long.SIZE <= keys;
    }

    /** Takes the first {@code count} keys as the set, replaces each by its rank, and returns how many are distinct. */
    public int rank(int[] keys, int count, long usedBits) {
        Arrays.fill(bits, 0, words, 0);
        words = (int) (usedBits / Long.SIZE) + 1;
        bits = LongArrays.grow(bits, words);
        before = IntArrays.grow(before, words);
        mark(keys, count);
        int distinct = 0;
        for (int word = 0; word < words; word++) {
            before[word] = distinct;
            distinct += Long.bitCount(bits[word]);
        }
        replace(keys, count);
        return distinct;
    }

    // A method for each loop, since the JIT compiles small methods much sooner.
    private void mark(int[] keys, int count) {
        long[] set = bits;
        for (int i = 0; i < count; i++) {
            set[keys[i] >>> 6] |= 1L << keys[i];
        }
    }

    private void replace(int[] keys, int count) {
        long[] set = bits;
        int[] sums = before;
        for (int i = 0; i < count; i++) {
            keys[i] = sums[keys[i] >>> 6] + Long.bitCount(set[keys[i] >>> 6] & ((1L << keys[i]) - 1));
        }
    }

    /** Writes the keys of the set in their order. */
    public void list(long[] into) {
        int count = 0;
        for (int word = 0; word < words; word++) {
            for (long rest = bits[word]; rest != 0; rest &= rest - 1) {
                into[count++] = (long) word << 6 | Long.numberOfTrailingZeros(rest);
            }
        }
    }

    /** Writes the rank of each key in a range, or -1 for one that is not in the set, and returns how many are not. */
    public int find(long[] keys, int from, int to, int[] ranks) {
        int missing = 0;
        for (int i = from; i < to; i++) {
            long word = keys[i] >>> 6;
            long set = word < words ? bits[(int) word] : 0;
            int absent = (int) (~set >>> keys[i]) & 1;
            ranks[i] = -absent | (before[word < words ? (int) word : 0] + Long.bitCount(set & ((1L << keys[i]) - 1)));
            missing += absent;
        }
        return missing;
    }
}
