package dev.flinkps.internal.keys;

import dev.flinkps.data.BadInputException;
import java.util.Arrays;

/**
 * Numbers distinct keys from 0 in the order in which they first come.
 *
 * <p>Whether a key is new is a coin toss in real batches, and a general map pays a mispredicted branch for it. This one
 * branches only on a collision. Where keys are small indices, as in most files, it has a slot for each and no collisions.
 */
public final class KeyNumbers {
    private static final int CHUNK = 128;
    private static final int HASHED_SLOTS_PER_KEY = 2;
    private static final int MOST_DIRECT_SLOTS_PER_KEY = 16;
    private static final int MAX_KEYS = 1 << 26;

    private long[] keys = new long[16];
    /** A key's number plus one, or 0. */
    private int[] slots = new int[keys.length * HASHED_SLOTS_PER_KEY];
    /** Whether each key is its own slot. */
    private boolean direct;
    /** The bits of all keys so far, which bound them. */
    private long usedBits;

    private int size;

    @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loads that warm the CPU's cache.
    private int sink;

    /** Writes the number of each of the first {@code count} keys, from {@code offset} on. */
    public void addAll(long[] added, int count, int[] numbers, int offset) {
        for (int i = 0; i < count; i++) {
            usedBits |= added[i];
        }
        if (direct && (usedBits & -slots.length) != 0) {
            rebuild(keys.length);
        }
        for (int done = 0; done < count; ) {
            if (size == keys.length) {
                rebuild(2 * keys.length);
            }
            int end = Math.min(count, done + Math.min(CHUNK, keys.length - size));
            addWithRoom(added, done, end, numbers, offset);
            done = end;
        }
    }

    private void addWithRoom(long[] added, int from, int to, int[] numbers, int offset) {
        if (direct) {
            addDirect(added, from, to, numbers, offset);
        } else {
            addHashed(added, from, to, numbers, offset);
        }
    }

    private void addDirect(long[] added, int from, int to, int[] numbers, int offset) {
        long[] known = keys;
        int[] table = slots;
        // Each key's number depends on the last one's, so a cache miss there would stall all. These loads overlap.
        int touched = 0;
        for (int i = from; i < to; i++) {
            touched += table[(int) added[i]];
        }
        sink = touched;
        int next = size;
        for (int i = from; i < to; i++) {
            int found = table[(int) added[i]] - 1;
            int number = orElse(found, next);
            table[(int) added[i]] = number + 1;
            numbers[offset + i] = number;
            known[next] = added[i];
            next += found >>> 31;
        }
        size = next;
    }

    private void addHashed(long[] added, int from, int to, int[] numbers, int offset) {
        long[] known = keys;
        int[] table = slots;
        int last = table.length - 1;
        int shift = Integer.numberOfLeadingZeros(last);
        // Two loads for each key, both likely to miss the cache. In loops of their own the misses overlap.
        for (int i = from; i < to; i++) {
            numbers[offset + i] = table[(spread(added[i]) >>> shift) & last];
        }
        int touched = 0;
        for (int i = from; i < to; i++) {
            touched += (int) known[orElse(numbers[offset + i] - 1, 0)];
        }
        sink = touched;
        int next = size;
        for (int i = from; i < to; i++) {
            long key = added[i];
            int seen = numbers[offset + i] - 1;
            if (seen >= 0 && known[seen] == key) {
                numbers[offset + i] = seen;
                continue;
            }
            int slot = (spread(key) >>> shift) & last;
            // An empty slot stands for the next number, whose key is written in advance, so that it always matches.
            known[next] = key;
            int number = orElse(table[slot] - 1, next);
            while (known[number] != key) {
                slot = (slot + 1) & last;
                number = orElse(table[slot] - 1, next);
            }
            table[slot] = number + 1;
            numbers[offset + i] = number;
            next += (next - 1 - number) >>> 31;
        }
        size = next;
    }

    private static int orElse(int numberOrMinusOne, int fallback) {
        return numberOrMinusOne + ((numberOrMinusOne >> 31) & (fallback + 1));
    }

    /** Fibonacci hashing, whose high bits are the good ones. Keys in a dense range hardly collide at all. */
    public static int spread(long key) {
        return (int) ((key * 0x9e3779b97f4a7c15L) >>> Integer.SIZE);
    }

    private void rebuild(int capacity) {
        if (capacity > MAX_KEYS) {
            throw new BadInputException(
                    "One round touches more than " + MAX_KEYS + " rows of a table. Use smaller batches.");
        }
        long[] old = keys;
        int count = size;
        direct = usedBits >= 0 && usedBits < (long) capacity * MOST_DIRECT_SLOTS_PER_KEY;
        keys = new long[capacity];
        slots = new int[direct ? Integer.highestOneBit((int) usedBits | 1) << 1 : capacity * HASHED_SLOTS_PER_KEY];
        size = 0;
        addWithRoom(old, 0, count, new int[count], 0);
    }

    public int size() {
        return size;
    }

    /** The keys by number. The array is valid until more are added. */
    public long[] keys() {
        return keys;
    }

    public void clear() {
        Arrays.fill(slots, 0);
        size = 0;
    }
}
