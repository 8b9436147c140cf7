package dev.flinkps.harness.internal.sim;

import dev.flinkps.harness.internal.check.AuditedWorker;
import dev.flinkps.internal.check.Check;
import dev.flinkps.publish.Publishing;
import org.jspecify.annotations.Nullable;

/** The settings that {@code Scenario} collects and documents. */
public final class Setup<I, O> {
    private static final int MANY_SHARDS = 128;

    public final Workload<I, O> workload;
    public InputMode feed = InputMode.DATASET;
    public int workers = 2;
    public int servers = 2;
    public long cacheBytes = 1 << 24;
    public boolean faults;
    public boolean rescales;
    public boolean fastPull = true;

    public @Nullable Publishing publishing;

    public Setup(Workload<I, O> workload) {
        this.workload = workload;
    }

    public Setup<I, O> copy() {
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

    public static int checkWorkers(int workers) {
        return Check.between("the number of workers", workers, 1, 1024);
    }

    public static int checkServers(int servers) {
        return Check.between("the number of servers", servers, 1, MANY_SHARDS);
    }

    public int shards() {
        return servers > AuditedWorker.SHARDS ? MANY_SHARDS : AuditedWorker.SHARDS;
    }

    public boolean isStream() {
        return feed != InputMode.DATASET;
    }
}
