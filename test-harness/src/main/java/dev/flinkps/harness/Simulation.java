package dev.flinkps.harness;

import dev.flinkps.data.BadInputException;
import dev.flinkps.harness.internal.check.Violation;
import dev.flinkps.harness.internal.sim.Setup;
import dev.flinkps.harness.internal.sim.SimulatedJob;
import dev.flinkps.internal.check.Check;
import dev.flinkps.metric.Progress;
import java.time.Duration;
import java.util.function.Predicate;

/**
 * A job running on one thread in virtual time, on the production state machines and wire format.
 *
 * <p>Memory and progress are checked at each step, and exactly-once and staleness at the end. A broken guarantee or an
 * exception throws an {@link AssertionError} with the seed and a timeline. Only a {@link BadInputException} passes as it
 * is.
 */
public final class Simulation<O> {
    private final SimulatedJob<?, O> job;

    Simulation(SimulatedJob<?, O> job) {
        this.job = job;
    }

    /** Runs to the end, and checks the result. */
    public Outcome<O> run() {
        return new Outcome<>(job.runToEnd());
    }

    /** Does one thing, such as delivering one message. */
    public Simulation<O> step() {
        return act(job::step);
    }

    /** Steps until the condition holds. Fails if the job ends or hangs first. */
    public Simulation<O> runUntil(Predicate<Simulation<O>> condition) {
        while (!condition.test(this)) {
            if (isFinished()) {
                throw job.failure(new Violation("runUntil", "the job ended before the condition held"));
            }
            step();
        }
        return this;
    }

    /** Steps through some virtual time, or to the end of the job. It is no failure if nothing moves. */
    public Simulation<O> runFor(Duration time) {
        long until = job.world.nowMillis + time.toMillis();
        while (job.world.nowMillis < until && !isFinished()) {
            job.resetPatience();
            step();
        }
        return this;
    }

    /** Holds back the messages that match, and those behind them on their channels, until {@link #release}. */
    public Simulation<O> hold(Predicate<Message> messages) {
        job.held = job.held.or(sent -> messages.test(
                new Message(Message.Kind.valueOf(sent.kind().name()), sent.worker(), sent.server(), sent.round())));
        return this;
    }

    public Simulation<O> release() {
        job.held = message -> false;
        return this;
    }

    /** Starts a checkpoint, and returns at once. */
    public Simulation<O> startCheckpoint() {
        job.startCheckpoint();
        return this;
    }

    /** Aborts the checkpoint that was started last, unless it has completed. */
    public Simulation<O> abortCheckpoint() {
        return act(job::abortCheckpoint);
    }

    /** Starts a checkpoint unless one is in progress, and steps until it is over. Training goes on meanwhile. */
    public Simulation<O> checkpoint() {
        if (!job.isCheckpointing()) {
            job.startCheckpoint();
        }
        while (job.isCheckpointing()) {
            step();
        }
        return this;
    }

    /** Loses all that is in memory and on the channels, and restores the last checkpoint, or starts afresh. */
    public Simulation<O> crash() {
        return act(
                () -> job.restart(job.tasks().workerCount, job.tasks().servers.size()));
    }

    /** Takes a checkpoint, and restores it with other counts. */
    public Simulation<O> rescale(int workers, int servers) {
        Setup.checkWorkers(workers);
        Check.between("the number of servers", servers, 1, job.scenario.shards());
        return checkpoint().act(() -> job.restart(workers, servers));
    }

    public boolean isFinished() {
        return job.tasks().isFinished();
    }

    /** What server 0 has applied so far. */
    public Progress progress() {
        return job.tasks().progress();
    }

    /** The messages that have been delivered, with barriers. */
    public long messages() {
        return job.world.messages;
    }

    /** Their bytes, with those of the checkers' own tables. */
    public long bytes() {
        return job.world.bytes;
    }

    /** The next round that this worker will push. */
    public long clock(int worker) {
        return job.tasks().workers.get(worker).machine.clock();
    }

    /** A row's values now. Fails if it has not been pushed to. */
    public float[] row(String table, long key) {
        return job.tasks().rows().row(table, key);
    }

    /** The latest checkpoints, faults and messages, a line each. */
    public String timeline() {
        return job.world.timeline();
    }

    private Simulation<O> act(Runnable action) {
        return job.reporting(() -> {
            action.run();
            return this;
        });
    }
}
