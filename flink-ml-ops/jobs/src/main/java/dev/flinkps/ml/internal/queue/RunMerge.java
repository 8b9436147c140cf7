package dev.flinkps.ml.internal.queue;

import it.unimi.dsi.fastutil.objects.ObjectHeapPriorityQueue;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the entries of several runs in their order. It reads a run's page only once that may have the next entry. */
public final class RunMerge {
    private final ObjectHeapPriorityQueue<Run> runs = new ObjectHeapPriorityQueue<>(RunMerge::byHead);

    public RunMerge(List<Run> all) {
        all.forEach(runs::enqueue);
    }

    private static int byHead(Run one, Run other) {
        if (one.first != other.first) {
            return Long.compare(one.first, other.first);
        }
        Entry own = one.head();
        Entry others = other.head();
        if (own == null || others == null) {
            return Boolean.compare(own != null, others != null);
        }
        int byKey = own.compareKey(others);
        return byKey != 0 ? byKey : Integer.compare(other.number, one.number);
    }

    /** The first entry, unless its order is beyond this one. */
    @Nullable
    public Entry peek(long until) throws IOException {
        while (!runs.isEmpty() && runs.first().first <= until) {
            Entry head = runs.first().head();
            if (head != null) {
                return head;
            }
            runs.first().loadHead();
            runs.changed();
        }
        return null;
    }

    /** Drops the entries with this key, before which there must be none. */
    public void drop(Entry key) throws IOException {
        for (Entry head = peek(key.order); head != null && head.compareKey(key) == 0; head = peek(key.order)) {
            runs.first().dropHead();
            if (runs.first().entries == 0) {
                runs.dequeue();
            } else {
                runs.changed();
            }
        }
    }

    /** Takes the newest entry of the first key. */
    @Nullable
    public Entry next() throws IOException {
        Entry next = peek(Long.MAX_VALUE);
        if (next != null) {
            drop(next);
        }
        return next;
    }
}
