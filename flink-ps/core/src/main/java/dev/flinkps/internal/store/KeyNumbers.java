package dev.flinkps.internal.store;

import dev.flinkps.data.BadInputException;
import java.util.Arrays;

/**
 * Numbers distinct keys from 0 in the order in which they first come.
 *
 * <p>Whether a key is new is a coin toss in real batches, and a general map pays a mispredicted branch for it. This one
 * is sparse, and branches only on a collision.
 */
public final class KeyNumbers {
    private static final int SLOTS_PER_KEY = 2;
    private static final int CHUNK = 128;
    private static final int MAX_KEYS = 1 << 27;

    private long[] keys = new long[16];
    /** A key's number plus one, or 0. */
    private int[] slots = new int[keys.length * SLOTS_PER_KEY];

    private int shift = Integer.numberOfLeadingZeros(slots.length - 1);
    private int size;

    @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loads that warm the CPU's cache.
    private int sink;

    /** Writes the number of each of the first {@code count} keys. */
    public void addAll(long[] added, int count, int[] numbers) {
        for (int done = 0; done < count; ) {
            if (size == keys.length) {
                grow();
            }
            int end = Math.min(count, done + Math.min(CHUNK, keys.length - size));
            addWithRoom(added, done, end, numbers);
            done = end;
        }
    }

    private void addWithRoom(long[] added, int from, int to, int[] numbers) {
        long[] known = keys;
        int[] table = slots;
        int next = size;

        // Each key's number depends on the last one's, so a cache miss there would stall all. These loads overlap.
        int touched = 0;
        for (int i = from; i < to; i++) {
            touched += table[home(added[i]) & (table.length - 1)];
        }
        sink = touched;
        for (int i = from; i < to; i++) {
            long key = added[i];
            int slot = home(key) & (table.length - 1);
            // An empty slot stands for the next number, whose key is written in advance, so that it always matches.
            known[next] = key;
            int number = orElse(table[slot] - 1, next);
            while (known[number] != key) {
                slot = (slot + 1) & (table.length - 1);
                number = orElse(table[slot] - 1, next);
            }
            table[slot] = number + 1;
            numbers[i] = number;
            next += (next - 1 - number) >>> 31;
        }
        size = next;
    }

    private static int orElse(int numberOrMinusOne, int fallback) {
        return numberOrMinusOne + ((numberOrMinusOne >> 31) & (fallback + 1));
    }

    private int home(long key) {
        return spread(key) >>> shift;
    }

    /** Fibonacci hashing, whose high bits are the good ones. Keys in a dense range hardly collide at all. */
    static int spread(long key) {
        return (int) ((key * 0x9e3779b97f4a7c15L) >>> Integer.SIZE);
    }

    private void grow() {
        if (size == MAX_KEYS) {
            throw new BadInputException(
                    "One round touches more than " + MAX_KEYS + " rows of a table. Use smaller batches.");
        }
        long[] old = keys;
        keys = new long[2 * old.length];
        slots = new int[keys.length * SLOTS_PER_KEY];
        shift--;
        size = 0;
        addWithRoom(old, 0, old.length, new int[old.length]);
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
