package dev.flinkps.flink.internal.loop;

import static java.util.Objects.requireNonNull;

import dev.flinkps.internal.protocol.ToServer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.ObjIntConsumer;

/**
 * Gathers what a program sends to each server until it next waits, and sends that as one message. A program that computes between a push
 * and its next wait would lose the overlap, so for such a one it stops gathering.
 */
final class Outbox {
    private static final long LONGEST_DELAY_NANOS = 1_000_000;

    /** A larger push gains nothing from company. */
    private static final int LARGEST_BYTES = 1 << 17;

    private final ObjIntConsumer<ToServer> channel;
    private final LongSupplier nanos;
    private final Map<Integer, List<ToServer>> byShard = new LinkedHashMap<>();
    private boolean gathers = true;
    private boolean turnHasMessages;
    private long firstNanos;

    Outbox(ObjIntConsumer<ToServer> channel, LongSupplier nanos) {
        this.channel = channel;
        this.nanos = nanos;
    }

    void add(int shard, ToServer message) {
        if (!turnHasMessages) {
            turnHasMessages = true;
            firstNanos = nanos.getAsLong();
        }
        byShard.computeIfAbsent(shard, unused -> new ArrayList<>()).add(message);
        // After a fetch the program waits, so the server can begin while the next one's is being made.
        if (!gathers
                || message instanceof ToServer.Fetch
                || (message instanceof ToServer.Store store && store.values().bytes() > LARGEST_BYTES)) {
            send(shard, requireNonNull(byShard.remove(shard)));
        }
    }

    /** Call it whenever the task has its turn again. */
    void endTurn() {
        if (turnHasMessages) {
            turnHasMessages = false;
            gathers = nanos.getAsLong() - firstNanos <= LONGEST_DELAY_NANOS;
            byShard.forEach(this::send);
            byShard.clear();
        }
    }

    private void send(int shard, List<ToServer> messages) {
        channel.accept(
                messages.size() == 1
                        ? messages.get(0)
                        : new ToServer.Bundle(messages.get(0).worker(), messages),
                shard);
    }
}
