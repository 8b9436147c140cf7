package dev.flinkps.flink.internal.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.save.HeldClaim;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.DirectoryPublisher;
import dev.flinkps.internal.publish.Head;
import dev.flinkps.internal.publish.Retention;
import dev.flinkps.internal.publish.VersionDirectory;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits to a directory. Compacting rewrites the whole model, so a thread of its own tidies up, and checkpoints need not wait. */
final class DirectoryCommits implements Destination.Commits {
    private static final Logger LOG = LoggerFactory.getLogger(DirectoryCommits.class);
    private static final Duration GRACE = Duration.ofMinutes(2);

    private final String location;
    private final HeldClaim held;
    private final Head head;
    private final VersionDirectory directory;
    private final DirectoryPublisher publisher;
    private final ExecutorService tidier =
            Executors.newSingleThreadExecutor(new ExecutorThreadFactory("flink-ps tidying"));
    private final AtomicBoolean due = new AtomicBoolean();
    private volatile @Nullable BadInputException damage;
    private boolean committed;

    DirectoryCommits(Folder folder, HeldClaim held, Retention retention, Head head) {
        this.held = held;
        this.head = head;
        location = folder.location();
        directory = new VersionDirectory(folder);
        publisher = new DirectoryPublisher(folder, held.claim, retention);
    }

    @Override
    public Head head() {
        return head;
    }

    @Override
    public List<Commit> commit(List<Commit> commits) throws IOException {
        List<Commit> stored = publisher.commit(commits);
        committed = true;
        BadInputException found = damage;
        damage = null;
        if (found != null && commits.stream().noneMatch(commit -> commit.parent() == 0)) {
            // The restart brings a full version, which readers can use again.
            throw new IOException(location + " is damaged: " + found.getMessage());
        }
        if (!due.getAndSet(true)) {
            tidier.execute(() -> tidy(GRACE));
        }
        return stored;
    }

    @Override
    public Commit asCommitted(Commit commit) {
        try {
            Commit stored = directory.commitOfJob(commit.number());
            return stored.id().equals(commit.id()) ? stored : commit;
        } catch (IOException | BadInputException e) {
            // It may long have been removed. Only whether a rollback held it back is lost with it.
            return commit;
        }
    }

    private void tidy(Duration grace) {
        due.set(false);
        try {
            publisher.tidy(grace);
            damage = null;
        } catch (BadInputException e) {
            LOG.warn("{} is damaged.", location, e);
            damage = e;
        } catch (IOException | RuntimeException e) {
            LOG.warn("{} could not be tidied. That is tried again after the next version.", location, e);
        }
    }

    /** Nobody would remove later what a grace left now. A reader that misses a file starts again from the commits. */
    @Override
    public void finish() throws InterruptedException {
        if (committed) {
            tidier.execute(() -> tidy(Duration.ZERO));
        }
        tidier.shutdown();
        tidier.awaitTermination(Long.MAX_VALUE, TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        tidier.shutdownNow();
        held.close();
    }
}
