package dev.flinkps.harness;

import dev.flinkps.internal.check.Check;
import dev.flinkps.publish.Publishing;
import org.jspecify.annotations.Nullable;

/** The settings that {@code Scenario} collects and documents. */
final class Setup<I, O> {
    private static final int MANY_SHARDS = 128;

    final Workload<I, O> workload;
    Feed feed = Feed.DATASET;
    int workers = 2;
    int servers = 2;
    long cacheBytes = 1 << 24;
    boolean faults;
    boolean rescales;
    boolean fastPull = true;

    @Nullable
    Publishing publishing;

    Setup(Workload<I, O> workload) {
        this.workload = workload;
    }

    Setup<I, O> copy() {
        Setup<I, O> copy = new Setup<>(workload);
        copy.fastPull = fastPull;
        copy.publishing = publishing;
        copy.feed = feed;
        copy.workers = workers;
        copy.servers = servers;
        copy.cacheBytes = cacheBytes;
        copy.faults = faults;
        copy.rescales = rescales;
        return copy;
    }

    static int checkWorkers(int workers) {
        return Check.between("the number of workers", workers, 1, 1024);
    }

    static int checkServers(int servers) {
        return Check.between("the number of servers", servers, 1, MANY_SHARDS);
    }

    int shards() {
        return servers > AuditedWorker.SHARDS ? MANY_SHARDS : AuditedWorker.SHARDS;
    }

    boolean isStream() {
        return feed != Feed.DATASET;
    }
}
