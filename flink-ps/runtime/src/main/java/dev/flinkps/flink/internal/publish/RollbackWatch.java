package dev.flinkps.flink.internal.publish;

import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.publish.Acceptance;
import dev.flinkps.internal.publish.Poller;
import dev.flinkps.internal.publish.Rollbacks;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the numbers that rollbacks take, so that the job skips them. A version that still gets such a number is held back.
 * It also finds the changes that an operator accepts. */
final class RollbackWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RollbackWatch.class);
    private static final int POLL_MILLIS = 1000;

    private final AtomicLong taken = new AtomicLong();
    private final AtomicLong accepted = new AtomicLong();
    private final Poller poller;

    RollbackWatch(String location) {
        poller = new Poller(location, () -> look(location), POLL_MILLIS, LOG::warn);
    }

    private void look(String location) {
        try {
            Folder folder = FlinkFolder.of(location);
            // In this order, the version that follows an acceptance gets a higher number than the copy that came with
            // it.
            long upTo = Acceptance.in(folder);
            taken.accumulateAndGet(Rollbacks.in(folder).newest(), Math::max);
            accepted.set(upTo);
        } catch (IOException e) {
            // If the store stays away, committing fails and says so.
            LOG.debug("The rollbacks in {} cannot be read.", location, e);
        }
    }

    long accepted() {
        return accepted.get();
    }

    long taken() {
        return taken.get();
    }

    @Override
    public void close() {
        poller.close();
    }
}
