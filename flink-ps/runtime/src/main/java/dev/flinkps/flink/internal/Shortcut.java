package dev.flinkps.flink.internal;

import dev.flinkps.internal.wire.ToServer;
import dev.flinkps.internal.wire.ToWorker;
import java.util.BitSet;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The fast pull: a way past the network between a worker and the servers in its process.
 *
 * <p>A server that finds the worker's token in this JVM posts all its messages straight to the worker's mailbox. A pull
 * waits here while a stand-in goes down Flink's channel, so that it keeps its place behind the worker's pushes. Pushes
 * never come this way, since they could overtake a barrier.
 */
final class Shortcut implements AutoCloseable {
    private static final Map<String, Shortcut> OPEN = new ConcurrentHashMap<>();

    /** A server's end. */
    record Link(Consumer<ToWorker> mailbox, Queue<ToServer> pulls) {}

    /** Of this attempt of this worker alone. */
    final String token = UUID.randomUUID().toString();

    private final Consumer<ToWorker> mailbox;
    private final BitSet introduced = new BitSet();
    private final Map<Integer, Link> linksByShard = new ConcurrentHashMap<>();

    Shortcut(Consumer<ToWorker> mailbox) {
        this.mailbox = mailbox;
    }

    /** Without this, no server finds the token, and every message takes the network. */
    void open() {
        OPEN.put(token, this);
    }

    /** Null if the worker is in another process. */
    static @Nullable Link connect(String token, int shard) {
        Shortcut worker = OPEN.get(token);
        return worker == null
                ? null
                : worker.linksByShard.computeIfAbsent(
                        shard, unused -> new Link(worker.mailbox, new ConcurrentLinkedQueue<>()));
    }

    void send(int shard, ToServer message, ObjIntConsumer<ToServer> channel) {
        if (!introduced.get(shard)) {
            introduced.set(shard);
            channel.accept(new ToServer.Introduce(message.worker(), VersionRouter.PROCESS, token), shard);
        }
        Link link =
                message instanceof ToServer.Pull || message instanceof ToServer.Fetch ? linksByShard.get(shard) : null;
        if (link != null) {
            link.pulls.add(message);
        }
        channel.accept(link == null ? message : new ToServer.StandIn(message.worker()), shard);
    }

    @Override
    public void close() {
        OPEN.remove(token);
    }
}
