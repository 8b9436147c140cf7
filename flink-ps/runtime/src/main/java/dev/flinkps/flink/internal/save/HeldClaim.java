package dev.flinkps.flink.internal.save;

import dev.flinkps.internal.folder.Claim;
import dev.flinkps.internal.folder.Folder;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.util.function.ThrowingRunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link Claim} that a thread of its own renews, so that it lasts while its task is busy. */
public final class HeldClaim implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HeldClaim.class);

    public final Claim claim;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread renewer = new Thread(this::renewUntilClosed, "flink-ps claim");

    public HeldClaim(Folder folder, String kind, String holder) throws IOException, InterruptedException {
        claim = Claim.take(folder, kind, holder, () -> Thread.sleep(Claim.LOOK_EVERY.toMillis()));
        renewer.setDaemon(true);
        renewer.start();
    }

    /** The same in every attempt of a job, also under a new JobManager. */
    public static String holderOf(String loop, RuntimeContext context) {
        return context.getJobInfo().getJobId() + " with the loop " + loop;
    }

    private void renewUntilClosed() {
        try {
            while (!closed.await(Claim.RENEW_EVERY.toMillis(), TimeUnit.MILLISECONDS)) {
                attempt(claim::renew);
            }
            attempt(claim::release);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void attempt(ThrowingRunnable<IOException> action) {
        try {
            action.run();
        } catch (IOException | RuntimeException e) {
            LOG.warn("A claim could not be renewed or released.", e);
        }
    }

    /** A store that is down must not hold up a restart. The claim that is then left behind counts as a dead one. */
    @Override
    public void close() {
        closed.countDown();
        // A task that is being cancelled has been interrupted, and should release its claim all the same.
        boolean interrupted = Thread.interrupted();
        try {
            renewer.join(Claim.RENEW_EVERY.toMillis());
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
