package dev.flinkps.flink.internal.feedback;

import dev.flinkps.flink.internal.JoinBlock;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.util.function.ThrowingRunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A feedback edge: where a loop's later tasks find a head, which is one of its first, in their own process. */
public final class Feedback<H> {
    private static final Logger LOG = LoggerFactory.getLogger(Feedback.class);

    static final Feedback<WorkerLink> WORKERS = new Feedback<>();
    public static final Feedback<Consumer<JoinBlock>> JOIN_HEADS = new Feedback<>();

    /**
     * By a token that each attempt of a head draws, and that travels round the loop. So a tail that is being cancelled cannot reach
     * its head's successor. Flink's attempt numbers would not do: after rescaling they differ between operators.
     */
    private final Map<String, H> heads = new ConcurrentHashMap<>();

    private Feedback() {}

    public void register(String token, H head) {
        heads.put(token, head);
    }

    public void remove(String token) {
        heads.remove(token);
    }

    /** Empty if the head has ended, or is in another process. */
    public Optional<H> find(String token) {
        return Optional.ofNullable(heads.get(token));
    }

    /**
     * Runs an action in a head's thread. As a job stops, Flink runs all mail that cannot be deferred before it reads on to
     * the barrier, so where each mail brings another, it must be deferrable.
     */
    public static void post(MailboxExecutor mailbox, boolean deferrable, ThrowingRunnable<RuntimeException> action) {
        try {
            mailbox.execute(
                    deferrable ? MailboxExecutor.MailOptions.deferrable() : MailboxExecutor.MailOptions.options(),
                    action,
                    "feedback");
        } catch (RejectedExecutionException e) {
            LOG.debug("Dropped a message to a task that is closing.", e);
        }
    }
}
