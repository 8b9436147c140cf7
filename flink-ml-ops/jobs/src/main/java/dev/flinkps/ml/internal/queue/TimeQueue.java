package dev.flinkps.ml.internal.queue;

import java.io.IOException;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Entries whose order is the time at which they are due. They come out by their keys, whatever the order of their arrival and wherever
 * checkpoints fell. The newest wait on the heap, and the others in {@link SortedRuns}. It stands in for a timer for each.
 */
public final class TimeQueue {
    /** The heap holds a page of each run that is being read. */
    private static final int MOST_OVERLAPPING_RUNS = 16;

    private final Room room;
    private final SortedRuns runs;
    private final EntryHeap buffer = new EntryHeap();
    private final DataOutputSerializer page = new DataOutputSerializer(1024);
    private final Arena arena = new Arena();
    private RunMerge stored;

    public TimeQueue(Pages pages, Room room) throws IOException {
        this.room = room;
        runs = new SortedRuns(pages, MOST_OVERLAPPING_RUNS);
        stored = new RunMerge(runs.all());
    }

    /** It replaces an entry with the same key, which must be of the same group. */
    public void add(int group, Entry entry) throws IOException {
        buffer.add(arena.copy(entry, group));
        if (arena.bytes() > room.bufferBytes()) {
            flush();
        }
    }

    /** The first entry, if it is due by this time. */
    @Nullable
    public Entry peek(long time) throws IOException {
        Entry buffered = buffer.peek();
        if (buffered == null || buffered.order > time) {
            return stored.peek(time);
        }
        Entry older = stored.peek(buffered.order);
        return older != null && older.compareKey(buffered) < 0 ? older : buffered;
    }

    /** Takes what {@link #peek} gives. It is valid until the queue is added to, or saved. */
    @Nullable
    public Entry poll(long time) throws IOException {
        Entry first = peek(time);
        if (first != null) {
            for (Entry next = buffer.peek(); next != null && next.compareKey(first) == 0; next = buffer.peek()) {
                buffer.removeFirst();
            }
            stored.drop(first);
        }
        return first;
    }

    private void flush() throws IOException {
        runs.add(buffer.takeAll(), (run, entries, atMost) -> fill(run, entries));

        arena.clear();
        stored = new RunMerge(runs.all());
    }

    private void fill(Run run, SortedRuns.Entries entries) throws IOException {
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
            if (page.length() >= room.pageBytes()) {
                run.endPage(page);
            }
            run.add(entry, page);
        }
        run.endPage(page);
    }

    /** Leaves nothing that is only on the heap. */
    public void save() throws IOException {
        flush();
        runs.save();
    }
}
