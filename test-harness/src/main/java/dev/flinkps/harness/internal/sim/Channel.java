package dev.flinkps.harness.internal.sim;

import dev.flinkps.harness.internal.check.Violation;
import java.util.ArrayDeque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An ordered channel between a worker and a server, which carries bytes and checkpoint barriers. */
final class Channel {
    /** A barrier, or the notice that a task gave the checkpoint up and sends none. */
    record Barrier(long checkpoint, boolean cancelled) {}

    /** Either bytes or a barrier. One that {@code rides} is a later part of a bundle, which a test may still hold by itself. */
    record Item(
            Envelope message,
            String label,
            long dueMillis,
            byte[] bytes,
            @Nullable Barrier barrier,
            boolean rides) {
        Item(Envelope message, String label, long dueMillis, byte[] bytes, @Nullable Barrier barrier) {
            this(message, label, dueMillis, bytes, barrier, false);
        }
    }

    private final ArrayDeque<Item> items = new ArrayDeque<>();
    private final int mayQueue;
    private int rowMessages;
    /** Held back by barrier alignment. */
    boolean blocked;

    Channel(int mayQueue) {
        this.mayQueue = mayQueue;
    }

    void add(Item item) {
        items.add(item);
        rowMessages += item.message.round() >= 0 ? 1 : 0;
        if (rowMessages > mayQueue) {
            throw new Violation(
                    "bounded memory",
                    rowMessages + " messages with rows are queued between worker " + item.message.worker()
                            + " and server " + item.message.server());
        }
    }

    boolean isEmpty() {
        return items.isEmpty();
    }

    Item remove() {
        Item item = items.remove();
        rowMessages -= item.message.round() >= 0 ? 1 : 0;
        return item;
    }

    /** When its first item can be delivered, or {@code Long.MAX_VALUE}. */
    long dueMillis(Predicate<Envelope> held) {
        Item first = items.peek();
        return first == null || blocked || held.test(first.message) ? Long.MAX_VALUE : first.dueMillis;
    }
}
