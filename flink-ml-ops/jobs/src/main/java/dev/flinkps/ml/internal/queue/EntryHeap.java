package dev.flinkps.ml.internal.queue;

import it.unimi.dsi.fastutil.longs.LongArrays;
import it.unimi.dsi.fastutil.objects.ObjectArrays;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives entries by their keys, and of those with one key the newest first. It has their orders in an array of its own, so that sifting reads an entry only
 * where two orders are equal. A general priority queue waits for memory at each comparison.
 */
final class EntryHeap {
    /** The orders of a node's children lie in one line of the CPU's cache. */
    private static final int CHILDREN = 4;

    private long[] orders = {};
    private Entry[] entries = {};
    private int size;

    @Nullable
    Entry peek() {
        return size == 0 ? null : entries[0];
    }

    private boolean isBefore(long order, Entry entry, int other) {
        return order != orders[other] ? order < orders[other] : Entry.byKeyNewestFirst(entry, entries[other]) < 0;
    }

    private void set(int place, long order, Entry entry) {
        orders[place] = order;
        entries[place] = entry;
    }

    void add(Entry entry) {
        orders = LongArrays.grow(orders, size + 1);
        entries = ObjectArrays.grow(entries, size + 1);
        int place = size++;
        for (int parent = (place - 1) / CHILDREN;
                place > 0 && isBefore(entry.order, entry, parent);
                parent = (place - 1) / CHILDREN) {
            set(place, orders[parent], entries[parent]);
            place = parent;
        }
        set(place, entry.order, entry);
    }

    void removeFirst() {
        long order = orders[--size];
        Entry last = entries[size];
        int place = 0;
        for (int first = 1; first < size; first = CHILDREN * place + 1) {
            int least = first;
            for (int child = first + 1; child < Math.min(size, first + CHILDREN); child++) {
                least = isBefore(orders[child], entries[child], least) ? child : least;
            }
            if (isBefore(order, last, least)) {
                break;
            }
            set(place, orders[least], entries[least]);
            place = least;
        }
        set(place, order, last);
    }

    /** Removes all, and returns them in no order. */
    List<Entry> takeAll() {
        List<Entry> all = Arrays.asList(entries).subList(0, size);
        entries = new Entry[entries.length];
        size = 0;
        return all;
    }
}
