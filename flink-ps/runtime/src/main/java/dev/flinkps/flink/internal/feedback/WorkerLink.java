package dev.flinkps.flink.internal.feedback;

import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;

/**
 * The way to one attempt of a worker from within its process. Its tail always takes it, and with the fast pull so do the servers there.
 *
 * <p>Such a server posts all its messages straight to the worker's mailbox. A pull waits here while a stand-in goes down Flink's
 * channel, so that it keeps its place behind the worker's pushes. Pushes never come this way, since they could overtake a barrier.
 */
public final class WorkerLink implements AutoCloseable {
    /** Tells this JVM, or rather this job's classes in it, from others. */
    public static final String PROCESS = UUID.randomUUID().toString();

    /** A server's end of the fast pull. */
    public record FastPull(Consumer<ToWorker> mailbox, Queue<ToServer> pulls) {}

    private final String token = UUID.randomUUID().toString();
    private final Consumer<ToWorker> mailbox;
    private final boolean allowsFastPull;
    private final BitSet introduced = new BitSet();
    private final Map<Integer, FastPull> fastPullsByShard = new ConcurrentHashMap<>();

    public WorkerLink(Consumer<ToWorker> mailbox, boolean allowsFastPull) {
        this.mailbox = mailbox;
        this.allowsFastPull = allowsFastPull;
    }

    public void open() {
        Feedback.WORKERS.register(token, this);
    }

    /** Empty if the worker has ended, or is in another process. */
    static Optional<Consumer<ToWorker>> mailboxOf(String token) {
        return Feedback.WORKERS.find(token).map(worker -> worker.mailbox);
    }

    /** Also empty if the job does without the fast pull. */
    public static Optional<FastPull> connect(String token, int shard) {
        return Feedback.WORKERS
                .find(token)
                .filter(worker -> worker.allowsFastPull)
                .map(worker -> worker.fastPullsByShard.computeIfAbsent(
                        shard, unused -> new FastPull(worker.mailbox, new ConcurrentLinkedQueue<>())));
    }

    public void send(int shard, ToServer message, ObjIntConsumer<ToServer> channel) {
        if (!introduced.get(shard)) {
            introduced.set(shard);
            channel.accept(new ToServer.Introduce(message.worker(), PROCESS, token), shard);
        }
        FastPull fast = fastPullsByShard.get(shard);
        channel.accept(fast == null ? message : handOver(message, fast), shard);
    }

    /** Returns what is left for the channel. */
    private static ToServer handOver(ToServer message, FastPull fast) {
        if (message instanceof ToServer.Bundle bundle) {
            List<ToServer> left = new ArrayList<>();
            bundle.messages().forEach(part -> left.add(handOver(part, fast)));
            return new ToServer.Bundle(message.worker(), left);
        }
        if (message instanceof ToServer.Pull || message instanceof ToServer.Fetch) {
            fast.pulls.add(message);
            return new ToServer.StandIn(message.worker());
        }
        return message;
    }

    @Override
    public void close() {
        Feedback.WORKERS.remove(token);
    }
}
