package dev.flinkps.harness.internal.sim;

import static java.util.Objects.requireNonNull;

import dev.flinkps.harness.internal.check.Emitted;
import dev.flinkps.harness.internal.check.ModelRows;
import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.program.ProgramMachine;
import dev.flinkps.internal.server.cut.Publisher;
import dev.flinkps.internal.settings.CutRule;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.internal.worker.Work;
import dev.flinkps.internal.worker.WorkerMachine;
import dev.flinkps.metric.Progress;
import dev.flinkps.publish.Publishing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One life of the simulated tasks, from a start or a restore to the next crash. */
public final class Deployment<I, O> {
    private static final int IDLE_TICK_MILLIS = 60;

    /** With more pairs of a worker and a server, a step looks at about this many of them. */
    private static final int PAIRS_PER_STEP = 128;

    /** A checkpoint's trigger on its way to one worker's source. */
    private record Trigger<O>(Checkpoint<O> checkpoint, long dueMillis) {}

    final World world;
    final SimulatedReaders readers;
    public final int workerCount;
    final Sharding sharding;
    /** Each batch in flight has a pull or a reply under way, and at most one earlier push. */
    final int mayQueue;

    final WireWriter wire = new WireWriter();
    public final List<SimulatedWorker<I, O>> workers = new ArrayList<>();
    public final List<SimulatedServer<I, O>> servers = new ArrayList<>();
    boolean hasCheckpointed;

    private final InputMode feed;
    private final int lanes;
    private final long examples;
    private final SimulatedSource<I, O> source;
    private final List<Emitted<O>> restoredOutput;
    private final Map<Long, Checkpoint<O>> checkpoints = new HashMap<>();
    private final List<ArrayDeque<Trigger<O>>> triggers;
    /** By task: the workers, then the servers. */
    private final long[] stalledUntilMillis;

    private long tickMillis;
    private long nextTickMillis;

    Deployment(SimulatedJob<I, O> job, int workerCount, int serverCount, @Nullable Checkpoint<O> from) {
        world = job.world;
        readers = job.readers;
        this.workerCount = workerCount;
        sharding = new Sharding(job.scenario.shards(), serverCount);
        mayQueue = job.scenario.workload instanceof Workload.Program
                ? ProgramMachine.MAX_IN_FLIGHT
                : 2 * WorkerMachine.MAX_IN_FLIGHT;
        feed = job.scenario.feed;
        lanes = job.lanes.size();
        examples = job.lanes.stream().mapToLong(List::size).sum();
        restoredOutput = from == null ? List.of() : from.emitted;
        triggers = Stream.generate(() -> new ArrayDeque<Trigger<O>>())
                .limit(workerCount)
                .toList();
        stalledUntilMillis = new long[workerCount + serverCount];
        start(job, from);
        source = new SimulatedSource<>(
                world, feed, job.lanes, from == null ? new int[lanes] : from.lanePositions.clone(), workers);
    }

    /** Creates the tasks, each with its own copy of the user's code, as on Flink. */
    private void start(SimulatedJob<I, O> job, @Nullable Checkpoint<O> from) {
        for (int server = 0; server < sharding.servers(); server++) {
            servers.add(new SimulatedServer<>(
                    this, server, job.scenario.workload.simulated(job).serverPlan(), job.drawCacheBytes()));
        }
        for (int worker = 0; worker < workerCount; worker++) {
            Work<I, Emitted<O>> work = job.scenario.workload.simulated(job);
            tickMillis = work.tickMillis() > 0 ? work.tickMillis() : IDLE_TICK_MILLIS;
            workers.add(new SimulatedWorker<>(this, worker, work, job.scenario.workload.batchSize(Long.MAX_VALUE)));
        }
        if (from != null) {
            servers.forEach(server -> server.restore(from));
            workers.forEach(worker -> worker.restore(from.statesFor(worker.index, workerCount)));
        }
        Publishing publishing = job.scenario.publishing;
        if (publishing != null) {
            boolean program = job.scenario.workload instanceof Workload.Program;
            CutRule rule = job.scenario.workload.simulated(job).serverPlan().fit(Access.ruleOf(publishing), program);
            servers.forEach(server ->
                    server.machine.publishTo(new Publisher.Setup(rule, world.random.nextLong(), 0, !program, readers)));
        }
        workers.forEach(worker -> worker.machine.start());
    }

    Checkpoint<O> trigger(long id) {
        Checkpoint<O> checkpoint = new Checkpoint<>(id, sharding, lanes, restoredOutput);
        checkpoints.put(id, checkpoint);
        hasCheckpointed = true;
        for (int worker = 0; worker < workerCount; worker++) {
            if (feed == InputMode.SHARED_STREAM) {
                source.sendBarrier(worker, checkpoint);
            } else {
                triggers.get(worker).add(new Trigger<>(checkpoint, world.arrivalMillis()));
            }
        }
        return checkpoint;
    }

    /** Gives a checkpoint up. As on Flink, a task may hear of that in time, too late or never, or miss the trigger. */
    void abort(Checkpoint<O> checkpoint, boolean mayLoseTriggers) {
        checkpoint.aborted = true;
        for (int worker = 0; worker < workerCount; worker++) {
            checkpoint.abortNoticed.set(worker, checkpoint.abortNoticed.get(worker) || world.oneIn(2));
            if (mayLoseTriggers && world.oneIn(4)) {
                triggers.get(worker).removeIf(trigger -> trigger.checkpoint == checkpoint);
            }
        }
    }

    Checkpoint<O> checkpoint(long id) {
        return requireNonNull(checkpoints.get(id));
    }

    void stallATask() {
        int task = world.random.nextInt(stalledUntilMillis.length);
        int millis = world.random.nextInt(300);
        stalledUntilMillis[task] = world.nowMillis + millis;
        world.noteFault((task < workerCount ? "worker " + task : "server " + (task - workerCount)) + " stalls for "
                + millis + " ms");
    }

    /** Does one of the things that are due, or else lets time pass until one is. */
    void step(Predicate<Envelope> held) {
        world.nowMillis++;
        int pairs = workerCount * servers.size();
        if (pairs > PAIRS_PER_STEP && !world.oneIn(pairs / PAIRS_PER_STEP) && deliverAny(pairs, held)) {
            return;
        }
        Choice choice = new Choice(world);
        choice.offer(nextTickMillis, this::tick);
        for (SimulatedWorker<I, O> worker : workers) {
            int w = worker.index;
            long awake = stalledUntilMillis[w];
            Trigger<O> trigger = triggers.get(w).peek();
            if (trigger != null) {
                choice.offer(
                        trigger.dueMillis,
                        () -> source.sendBarrier(w, triggers.get(w).remove().checkpoint));
            }
            choice.offer(source.dueMillis(w, () -> progress().examplesRead() >= examples), () -> source.send(w));
            choice.offer(worker.canTakeInput() ? awake : Long.MAX_VALUE, worker::takeInput);
            for (SimulatedServer<I, O> server : servers) {
                offerMessages(choice, worker, server, held);
            }
        }
        choice.act();
    }

    /** Tries random pairs until one has a message that is due. */
    private boolean deliverAny(int tries, Predicate<Envelope> held) {
        Choice choice = new Choice(world);
        for (int i = 0; i < tries && !choice.hasDue(); i++) {
            offerMessages(
                    choice,
                    workers.get(world.random.nextInt(workerCount)),
                    servers.get(world.random.nextInt(servers.size())),
                    held);
        }
        if (choice.hasDue()) {
            choice.act();
        }
        return choice.hasDue();
    }

    private void offerMessages(
            Choice choice, SimulatedWorker<I, O> worker, SimulatedServer<I, O> server, Predicate<Envelope> held) {
        Channel forward = server.inputs.get(worker.index);
        Channel back = server.replies.get(worker.index);
        if (!forward.isEmpty() || !back.isEmpty()) {
            choice.offer(
                    Math.max(stalledUntilMillis[workerCount + server.index], forward.dueMillis(held)),
                    () -> server.receive(deliver(forward, " -> ")));
            choice.offer(
                    Math.max(stalledUntilMillis[worker.index], back.dueMillis(held)),
                    () -> worker.receive(deliver(back, " <- ")));
        }
    }

    private void tick() {
        nextTickMillis = world.nowMillis + tickMillis;
        servers.get(0).machine.tick(tickMillis);
        workers.stream()
                .filter(worker -> stalledUntilMillis[worker.index] <= world.nowMillis)
                .forEach(worker -> worker.machine.tick());
    }

    private Channel.Item deliver(Channel channel, String arrow) {
        Channel.Item item = channel.remove();
        world.messages += item.rides() ? 0 : 1;
        world.bytes += item.bytes().length;
        Envelope message = item.message();
        world.note(() -> "worker " + message.worker() + arrow + "server " + message.server() + "  " + item.label()
                + (message.round() < 0 ? "" : " of round " + message.round()));
        return item;
    }

    public Progress progress() {
        return servers.get(0).machine.progress();
    }

    long programWaits() {
        long waits = 0;
        for (SimulatedWorker<I, O> worker : workers) {
            waits += worker.machine instanceof ProgramMachine<?> program ? program.waits() : 0;
        }
        return waits;
    }

    public boolean isFinished() {
        return servers.stream().allMatch(server -> server.finished);
    }

    public ModelRows rows() {
        return ModelRows.of(servers.stream().map(server -> server.tables).toList());
    }

    List<Emitted<O>> emitted() {
        return Stream.concat(restoredOutput.stream(), workers.stream().flatMap(worker -> worker.emitted.stream()))
                .toList();
    }

    void close() {
        workers.forEach(worker -> worker.machine.close());
    }
}
