package dev.flinkps.harness.internal.sim;

import dev.flinkps.data.BadInputException;
import dev.flinkps.harness.internal.check.Ending;
import dev.flinkps.harness.internal.check.Violation;
import dev.flinkps.harness.internal.control.Copies;
import dev.flinkps.internal.check.Check;
import dev.flinkps.metric.Progress;
import java.io.Serializable;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Plays Flink's JobManager: deploys the tasks, coordinates checkpoints, restores, and watches for progress. */
public final class SimulatedJob<I, O> {
    private static final long PATIENCE_MILLIS = 60_000;

    public final Setup<I, O> scenario;
    final long seed;
    public final World world;
    final List<List<I>> lanes;
    final SimulatedReaders readers;
    public Predicate<Envelope> held = message -> false;

    private final @Nullable RandomFaults faults;
    private byte @Nullable [] serializedPlan;
    private Deployment<I, O> tasks;
    private @Nullable Checkpoint<O> pending;
    private @Nullable Checkpoint<O> latest;
    private long nextCheckpoint = 1;
    private int crashes;
    private long lastActivity;
    private long lastProgressMillis;

    public SimulatedJob(Setup<I, O> scenario, long seed, Sabotage sabotage) {
        this.scenario = scenario;
        this.seed = seed;
        world = new World(seed, sabotage);
        lanes = scenario.workload.lanes(scenario.workers);
        readers = new SimulatedReaders(world, scenario.workload instanceof Workload.Learning);
        faults = scenario.faults ? new RandomFaults(this) : null;
        tasks = deploy(scenario.workers, scenario.servers);
    }

    private Deployment<I, O> deploy(int workers, int servers) {
        return new Deployment<>(this, workers, servers, latest);
    }

    public Deployment<I, O> tasks() {
        return tasks;
    }

    /** A new copy of the job's one plan. */
    <P extends Serializable> P copyOf(Supplier<P> plan) {
        if (serializedPlan == null) {
            serializedPlan = Check.serialized(plan.get());
        }
        return Copies.deserialize(serializedPlan);
    }

    long drawCacheBytes() {
        return faults != null && world.oneIn(2)
                ? Math.min(scenario.cacheBytes, world.random.nextInt(2000))
                : scenario.cacheBytes;
    }

    public void step() {
        if (faults != null) {
            faults.step();
        }
        tasks.step(held);
        if (pending != null && pending.isComplete()) {
            world.noteFault("checkpoint " + pending.id + " completes");
            latest = pending;
            readers.onComplete(pending.id);
        }
        readers.deliver(world.nowMillis);
        if (pending != null && (pending.isComplete() || pending.aborted)) {
            pending = null;
        }
        checkProgress();
    }

    private void checkProgress() {
        Progress progress = tasks.progress();
        long activity = progress.examplesRead() + progress.epochs() + tasks.programWaits();
        if (activity != lastActivity) {
            lastActivity = activity;
            resetPatience();
        }
        // Steps take a millisecond each, and a larger job needs more of them for a round.
        long patience = PATIENCE_MILLIS
                + 10L * tasks.workerCount * (tasks.servers.size() + scenario.workload.batchSize(Long.MAX_VALUE));
        if (world.nowMillis - lastProgressMillis > patience) {
            throw new Violation(
                    "progress",
                    "nothing was learned for " + patience / 1000 + " virtual seconds, after " + progress.examples()
                            + " examples; the workers' clocks are "
                            + tasks.workers.stream()
                                    .map(worker -> worker.machine.clock())
                                    .toList()
                            + (pending == null ? "" : ", and checkpoint " + pending.id + " is stuck"));
        }
    }

    public void resetPatience() {
        lastProgressMillis = world.nowMillis;
    }

    public boolean isCheckpointing() {
        return pending != null;
    }

    public Checkpoint<O> startCheckpoint() {
        if (pending != null) {
            throw new IllegalStateException("Checkpoint " + pending.id + " is still in progress.");
        }
        world.noteFault("checkpoint " + nextCheckpoint + " starts");
        pending = tasks.trigger(nextCheckpoint++);
        return pending;
    }

    /** Aborts the checkpoint that was started last, again if it is aborted already. */
    public void abortCheckpoint() {
        if (tasks.hasCheckpointed && !tasks.checkpoint(nextCheckpoint - 1).isComplete()) {
            world.noteFault("checkpoint " + (nextCheckpoint - 1) + " is aborted");
            // A lost trigger leaves an alignment open until the next checkpoint, which only random faults promise.
            tasks.abort(tasks.checkpoint(nextCheckpoint - 1), faults != null);
            pending = null;
        }
    }

    public void restart(int workers, int servers) {
        world.noteFault("crash; " + workers + " workers and " + servers + " servers "
                + (latest == null ? "start afresh" : "restore checkpoint " + latest.id));
        tasks.close();
        pending = null;
        crashes++;
        resetPatience();
        tasks = deploy(workers, servers);
        if (scenario.publishing != null) {
            readers.onRestore(tasks.rows());
        }
    }

    public Ending<O> runToEnd() {
        return reporting(() -> {
            while (!tasks.isFinished()) {
                step();
            }
            tasks.close();
            return audit();
        });
    }

    /** Adds the seed and the timeline to a failure. */
    public <T> T reporting(Supplier<T> action) {
        try {
            return action.get();
        } catch (BadInputException e) {
            tasks.close();
            throw e;
        } catch (AssertionError | RuntimeException e) {
            throw failure(e);
        }
    }

    public AssertionError failure(Throwable cause) {
        tasks.close();
        String what = cause instanceof Violation ? cause.getMessage() : cause.toString();
        return new AssertionError(
                "Seed " + seed + " failed. " + what + "\nReproduce it with scenario.start(" + seed + "L)\n"
                        + world.timeline(),
                cause);
    }

    private Ending<O> audit() {
        readers.onEnd();
        return scenario.workload
                .audit(lanes, tasks.rows(), tasks.progress(), tasks.emitted(), crashes)
                .with(readers.seen);
    }
}
