package dev.flinkps.flink.internal;

import dev.flinkps.internal.wire.ToWorker;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.util.function.ThrowingRunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A feedback edge: where the last task of a loop finds the first one that shares its slot. */
final class Feedback<M> {
    private static final Logger LOG = LoggerFactory.getLogger(Feedback.class);

    static final Feedback<ToWorker> WORKERS = new Feedback<>();
    static final Feedback<JoinBlock> JOIN_HEADS = new Feedback<>();

    /**
     * By a token that each attempt of a head draws, and that travels round the loop. So a tail that is being cancelled cannot reach
     * its head's successor. Flink's attempt numbers would not do: after rescaling they differ between operators.
     */
    private final Map<String, Consumer<M>> heads = new ConcurrentHashMap<>();

    private Feedback() {}

    void register(String token, Consumer<M> mailbox) {
        heads.put(token, mailbox);
    }

    void remove(String token) {
        heads.remove(token);
    }

    /** Empty if the head has ended, or is in another process. */
    Optional<Consumer<M>> find(String token) {
        return Optional.ofNullable(heads.get(token));
    }

    /**
     * Runs an action in a head's thread. As a job stops, Flink runs all mail that cannot be deferred before it reads on to
     * the barrier, so where each mail brings another, it must be deferrable.
     */
    static void post(MailboxExecutor mailbox, boolean deferrable, ThrowingRunnable<RuntimeException> action) {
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
