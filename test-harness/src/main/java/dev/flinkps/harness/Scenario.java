package dev.flinkps.harness;

import dev.flinkps.data.Dataset;
import dev.flinkps.harness.internal.sim.InputMode;
import dev.flinkps.harness.internal.sim.Sabotage;
import dev.flinkps.harness.internal.sim.Setup;
import dev.flinkps.harness.internal.sim.SimulatedJob;
import dev.flinkps.harness.internal.sim.Workload;
import dev.flinkps.internal.check.Check;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.publish.Publishing;
import dev.flinkps.worker.TrainingPlan;
import java.util.function.Consumer;

/**
 * A job to test: a plan, its input and its size. It runs in the simulator, or on a {@link FlinkCluster}. Immutable: each
 * setting returns a new scenario.
 *
 * <pre>{@code
 * Outcome<Void> outcome = Scenario.of(plan, dataset).withWorkers(3).withRandomFaults().start(seed).run();
 * }</pre>
 */
public final class Scenario<I, O> {
    final Setup<I, O> setup;

    private Scenario(Setup<I, O> setup) {
        this.setup = setup;
    }

    /** Two workers and two servers, fed as a dataset, with no faults. The input must fit in memory. */
    public static <I, O> Scenario<I, O> of(TrainingPlan<I, O> plan, Dataset<I> dataset) {
        return new Scenario<>(new Setup<>(new Workload.Learning<>(plan, dataset)));
    }

    /**
     * A program on two workers and two servers, with no faults. Only its progress and memory are checked: assert on its
     * rows yourself. To space out faults, the harness first runs it once without any.
     */
    public static <O> Scenario<Void, O> of(KVPlan<O> plan) {
        return new Scenario<>(new Setup<>(new Workload.Program<>(plan)));
    }

    private Scenario<I, O> with(Consumer<Setup<I, O>> change) {
        Setup<I, O> copy = setup.copy();
        change.accept(copy);
        return new Scenario<>(copy);
    }

    public Scenario<I, O> withFeed(Feed feed) {
        Check.that(setup.workload instanceof Workload.Learning, "a program has no input to feed");
        return with(copy -> copy.feed = InputMode.valueOf(feed.name()));
    }

    /** For the simulator: publishes to a reader that outlives crashes, and checks that it sees no torn, repeated or withdrawn version. */
    public Scenario<I, O> withPublishing(Publishing when) {
        return with(copy -> copy.publishing = when);
    }

    /** For a {@link FlinkCluster}, where it is on by default. The simulator serializes every message. */
    public Scenario<I, O> withFastPull(boolean fastPull) {
        return with(copy -> copy.fastPull = fastPull);
    }

    public Scenario<I, O> withWorkers(int workers) {
        return with(copy -> copy.workers = Setup.checkWorkers(workers));
    }

    /** At most 128. A scenario that starts with up to 16 can never be rescaled past 16. */
    public Scenario<I, O> withServers(int servers) {
        return with(copy -> copy.servers = Setup.checkServers(servers));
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
        Check.that(setup.workload instanceof Workload.Learning, "a program cannot change its number of workers");
        return withRandomFaults().with(copy -> copy.rescales = true);
    }

    /** Starts a simulation. The same seed gives the same run. */
    public Simulation<O> start(long seed) {
        return new Simulation<>(new SimulatedJob<>(setup, seed, Sabotage.NONE));
    }
}
