package dev.flinkps.ml.internal.features;

import dev.flinkps.ml.internal.queue.Entry;
import dev.flinkps.ml.internal.queue.Room;
import dev.flinkps.ml.internal.queue.TimeQueue;
import java.io.IOException;

/**
 * One subtask's part in a step of the features' way. Its entries wait until the clock has reached the time at which they are due, and are then
 * taken in order. It has no threads and no timers.
 */
abstract class Stage {
    /** How long a sweep may keep the other work waiting. */
    static final long SWEEP_NANOS = 100_000_000;

    final TimeQueue queue;
    private final ShardStore waiting;

    /** Nothing that is due up to this time will come any more. */
    long clock = Long.MIN_VALUE;

    /** When the entry that was taken last was due. */
    long reached = Long.MIN_VALUE;

    Stage(ShardStore waiting, Room room) throws IOException {
        this.waiting = waiting;
        queue = new TimeQueue(waiting, room);
    }

    final void accept(Block block) throws IOException {
        for (int at = 0; at < block.bytes().length; ) {
            Entry entry = new Entry(block.bytes(), at);
            at = entry.end();
            arrive(block.number(), entry);
        }
    }

    void arrive(int shard, Entry entry) throws IOException {
        queue.add(waiting.groupOf(shard), entry);
    }

    void advanceTo(long time) {
        clock = Math.max(clock, time);
    }

    /** Takes the next entry that is due, and says whether there was one. */
    final boolean step() throws IOException {
        Entry entry = queue.poll(clock);
        if (entry != null) {
            reached = entry.order;
            take(entry);
        }
        return entry != null;
    }

    abstract void take(Entry entry) throws IOException;

    /** Sends all that it has gathered. */
    abstract void flush() throws IOException;

    /** Called a few times a second. All entries that were due up to the given time have been taken. */
    void tick(long done) throws IOException {}

    /** Leaves nothing that is only on the heap. */
    void save() throws IOException {
        queue.save();
    }
}
