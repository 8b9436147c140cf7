package dev.flinkps.harness;

import dev.flinkps.data.Dataset;
import dev.flinkps.internal.Check;
import dev.flinkps.internal.worker.ShareReader;
import dev.flinkps.worker.TrainingPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A job to test: a plan, its input and its size. It runs in the simulator, or on a {@link FlinkCluster}. Immutable: each
 * setting returns a new scenario.
 *
 * <pre>{@code
 * Outcome<Void> outcome = Scenario.of(plan, dataset).withWorkers(3).withRandomFaults().start(seed).run();
 * }</pre>
 */
public final class Scenario<I, O> {
    /** Few, so that simulated checkpoints are cheap. Results do not depend on it. */
    static final int SHARDS = 16;

    final TrainingPlan<I, O> plan;
    final Dataset<I> dataset;
    // Set only on a fresh copy, before anyone else sees it.
    Feed feed = Feed.DATASET;
    int workers = 2;
    int servers = 2;
    long cacheBytes = 1 << 24;
    boolean faults;
    boolean rescales;

    private Scenario(TrainingPlan<I, O> plan, Dataset<I> dataset) {
        this.plan = plan;
        this.dataset = dataset;
    }

    /** Two workers and two servers, fed as a dataset, with no faults. The input must fit in memory. */
    public static <I, O> Scenario<I, O> of(TrainingPlan<I, O> plan, Dataset<I> dataset) {
        return new Scenario<>(plan, dataset);
    }

    private Scenario<I, O> with(Consumer<Scenario<I, O>> change) {
        Scenario<I, O> copy = new Scenario<>(plan, dataset);
        copy.feed = feed;
        copy.workers = workers;
        copy.servers = servers;
        copy.cacheBytes = cacheBytes;
        copy.faults = faults;
        copy.rescales = rescales;
        change.accept(copy);
        return copy;
    }

    public Scenario<I, O> withFeed(Feed feed) {
        return with(copy -> copy.feed = feed);
    }

    public Scenario<I, O> withWorkers(int workers) {
        return with(copy -> copy.workers = checkWorkers(workers));
    }

    /** At most 16. */
    public Scenario<I, O> withServers(int servers) {
        return with(copy -> copy.servers = checkServers(servers));
    }

    static int checkWorkers(int workers) {
        return Check.between("the number of workers", workers, 1, 1024);
    }

    static int checkServers(int servers) {
        return Check.between("the number of servers", servers, 1, SHARDS);
    }

    /** The cache of each server; 16 MiB by default. With 0, a table keeps one row. */
    public Scenario<I, O> withCacheBytes(long bytes) {
        Check.notNegative("the cache size", (double) bytes);
        return with(copy -> copy.cacheBytes = bytes);
    }

    /**
     * Lets the simulator's seed bring stragglers, long delays, checkpoints, aborts, crashes, small caches and other server
     * counts. None of these may change a synchronous result from a dataset or a {@link Feed#STREAM}.
     */
    public Scenario<I, O> withRandomFaults() {
        return with(copy -> copy.faults = true);
    }

    /** As {@link #withRandomFaults}, and other worker counts too, which change the batches and so the bits. */
    public Scenario<I, O> withRandomFaultsAndRescaling() {
        return withRandomFaults().with(copy -> copy.rescales = true);
    }

    /** Starts a simulation. The same seed gives the same run. */
    public Simulation<O> start(long seed) {
        return new Simulation<>(new SimulatedJob<>(this, seed, Sabotage.NONE));
    }

    boolean isStream() {
        return feed != Feed.DATASET;
    }

    /** Each worker's first share. */
    List<List<I>> lanes() {
        List<List<I>> lanes = new ArrayList<>();
        for (int worker = 0; worker < workers; worker++) {
            try (ShareReader<I> reader = new ShareReader<>(dataset, (name, sum, count) -> {})) {
                reader.addShare(worker, workers);
                lanes.add(Stream.generate(reader::next)
                        .takeWhile(Objects::nonNull)
                        .toList());
            }
        }
        return lanes;
    }
}
