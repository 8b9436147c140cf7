package dev.flinkps.internal.server;

import static java.util.Objects.requireNonNull;

import dev.flinkps.internal.clock.WorkerClocks;
import dev.flinkps.internal.protocol.Cut;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.server.cut.Cuts;
import dev.flinkps.internal.server.cut.Publisher;
import dev.flinkps.internal.shards.Contribution;
import dev.flinkps.internal.shards.RunTotals;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.trace.TraceEvent;
import dev.flinkps.internal.trace.TraceLog;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server's side of the protocol: messages in, messages out, with no thread or clock of its own. */
public final class ServerMachine {
    /** What runs the machine: a Flink operator or the simulator. */
    public interface Host {
        void send(int worker, ToWorker message);

        /** Called on server 0 alone. */
        void onEpoch(Epoch epoch);

        /** Every worker has finished, and every push is applied. */
        void onFinished();
    }

    private final ServerPlan plan;
    private final ProgramRequests programs;
    private final RunningTime time;
    private final ServerTables tables;
    private final Host host;
    private final TreeMap<Long, List<Contribution>> pending = new TreeMap<>();

    private WorkerClocks clocks = new WorkerClocks(0, 0);
    private PullQueues pulls = new PullQueues(0);
    private RunTotals totals = new RunTotals();
    private final Cuts cuts = new Cuts();
    private @Nullable Publisher publisher;
    /** Only on server 0. */
    private @Nullable Coordinator coordinator;

    private @Nullable TraceLog trace;
    private long updates;
    private long closed;

    public ServerMachine(ServerPlan plan, ServerTables tables, Host host) {
        this.plan = plan;
        programs = new ProgramRequests(plan, tables);
        time = new RunningTime(plan.tables());
        this.tables = tables;
        this.host = host;
        coordinator = newCoordinator();
    }

    private @Nullable Coordinator newCoordinator() {
        return tables.server() == 0
                ? new Coordinator(plan, tables.sharding().servers(), totals, cuts, host, event -> log(() -> event))
                : null;
    }

    /** Logs from now on what timing decides on this server. */
    public void recordTo(TraceLog log) {
        trace = log;
    }

    /** Call it after any restore or warm start. */
    public void publishTo(Publisher.Setup setup) {
        publisher = new Publisher(setup, plan, tables, totals, closed);
        if (coordinator != null) {
            coordinator.follow(publisher.schedule);
        }
    }

    /** Lets time pass for the publishing schedule, with or without messages. */
    public void tick(long millis) {
        if (coordinator != null && clocks.size() > 0 && coordinator.passTime(millis)) {
            advance();
        }
    }

    public int workers() {
        return clocks.size();
    }

    /** Continues the rounds of a saved model. */
    public void startAt(long round) {
        closed = round;
    }

    /** Takes over this server's shards, in order, from whichever servers stored them. */
    public void restore(List<byte[]> shards) {
        restore(shards, false);
    }

    /** The same. With {@code resetsSlots}, a table may have another update function, whose slots then start afresh. */
    public void restore(List<byte[]> shards, boolean resetsSlots) {
        ServerCheckpoint stored = ServerCheckpoint.restore(shards, tables, resetsSlots);
        time.resumeAt(stored.seconds());
        closed = stored.closed();
        stored.unapplied().forEach(this::hold);
        totals = stored.totals();
        coordinator = newCoordinator();
        if (!plan.consistency().isSynchronous() && !pending.isEmpty()) {
            log(TraceEvent.CutsDropped::new);
        }
        // These waited for a cut, which the restore has dropped. Each is in pieces, one for each shard.
        while (!plan.consistency().isSynchronous() && !pending.isEmpty()) {
            pending.pollFirstEntry().getValue().forEach(push -> apply(List.of(push)));
        }
    }

    /** The state of each of this server's shards, in order. The rows are in the store once the tables are flushed. */
    public List<byte[]> snapshot() {
        List<Contribution> unapplied = Stream.concat(
                        pending.values().stream().flatMap(List::stream), cuts.held().stream())
                .toList();
        return new ServerCheckpoint(closed, time.seconds(), unapplied, totals).write(tables);
    }

    /** Only server 0 knows more than the rounds. */
    public Progress progress() {
        return totals.progress();
    }

    public long closedRounds() {
        return closed;
    }

    /** Tells the server, before a message, how long ago the last one came. */
    public void passTime(long millis, ToServer next) {
        // Checkpoints bring messages even while the input is silent.
        if (time.pass(millis, next instanceof ToServer.Push || next instanceof ToServer.Store)) {
            log(() -> new TraceEvent.Aged(time.seconds()));
            tables.advanceTo(time.seconds());
            // What a read sees has changed, as with an update.
            updates++;
        }
    }

    public void receive(ToServer message) {
        if (message instanceof ToServer.Hello hello) {
            expect(hello.workers());
        }
        if (coordinator == null || !coordinator.receive(message, clocks)) {
            take(message);
        }
        advance();
    }

    private void take(ToServer message) {
        int worker = message.worker();
        if (message instanceof ToServer.Marker marker) {
            cuts.mark(worker, marker.cut());
        } else if (message instanceof ToServer.Pull pull) {
            clocks.set(worker, WorkerClocks.Status.ACTIVE, pull.clock());
            pulls.park(pull);
        } else if (message instanceof ToServer.Push push) {
            onPush(push);
        } else if (message instanceof ToServer.Fetch fetch) {
            clocks.set(worker, WorkerClocks.Status.ACTIVE, fetch.clock());
            programs.park(fetch);
        } else if (message instanceof ToServer.Store store) {
            programs.accept(store).ifPresent(this::holdOrApply);
            host.send(worker, new ToWorker.Stored(tables.server()));
        } else if (message instanceof ToServer.Clock clock) {
            clocks.set(worker, WorkerClocks.Status.ACTIVE, clock.clock());
            totals.add(0, clock.metrics());
        } else if (message instanceof ToServer.Join join) {
            expect(join.workers());
            welcome(worker);
        } else if (message instanceof ToServer.Leave leave) {
            clocks.set(worker, WorkerClocks.Status.IDLE, leave.clock());
        } else if (message instanceof ToServer.EpochEnd end) {
            clocks.arrive(worker, end.clock(), end.place());
            totals.add(0, end.metrics());
        } else if (message instanceof ToServer.Finish finish) {
            onFinish(finish);
        } else {
            throw new IllegalStateException("A server cannot take " + message + ".");
        }
    }

    private void advance() {
        closeRounds();
        finishCuts();
        if (coordinator != null) {
            coordinator.cutIfDue(clocks.size());
        }
        if (clocks.hasArrived(0) && clocks.allAre(WorkerClocks.Status.AT_EPOCH_END) && !cuts.delaysEpochEnd()) {
            releaseWorkers();
        }
        pulls.serve(this::mayServe, this::answer);
        programs.serve(closed, host);
    }

    private void finishCuts() {
        for (Optional<Cut> cut = cuts.takeReady(clocks, closed);
                cut.isPresent();
                cut = cuts.takeReady(clocks, closed)) {
            requireNonNull(publisher).write(cut.get());
            for (Contribution push : cuts.release()) {
                log(() -> new TraceEvent.Released(push.worker(), push.round()));
                apply(List.of(push));
            }
            closeRounds();
        }
    }

    private void expect(int workers) {
        if (clocks.size() == 0) {
            clocks = new WorkerClocks(workers, closed);
            pulls = new PullQueues(workers);
        }
    }

    private void welcome(int worker) {
        clocks.set(worker, WorkerClocks.Status.ACTIVE, closed);
        host.send(worker, new ToWorker.Welcome(closed));
    }

    private void onPush(ToServer.Push push) {
        PullQueues.Answered answered = pulls.takeAnswered(push.worker());
        Contribution contribution = answered.read().complete(push);
        long readAge = updates - answered.updatesBefore();
        boolean held = !plan.consistency().isSynchronous() && cuts.hold(contribution);
        if (held) {
            log(TraceEvent.Held::new);
        }
        log(() ->
                new TraceEvent.Pushed(push.worker(), push.round(), push.examples(), readAge, contribution.checksum()));
        if (!held) {
            holdOrApply(contribution);
        }
        clocks.set(push.worker(), WorkerClocks.Status.ACTIVE, push.round() + 1);
    }

    private void holdOrApply(Contribution push) {
        if (plan.consistency().isSynchronous()) {
            hold(push);
        } else if (!cuts.hold(push)) {
            apply(List.of(push));
        }
    }

    private void apply(List<Contribution> pushes) {
        tables.apply(pushes, totals);
        updates++;
    }

    private void log(Supplier<TraceEvent> event) {
        if (trace != null) {
            trace.add(event.get());
        }
    }

    private void hold(Contribution push) {
        pending.computeIfAbsent(push.round(), unused -> new ArrayList<>()).add(push);
    }

    private void releaseWorkers() {
        if (coordinator != null) {
            coordinator.onAllArrived(clocks);
        }
        if (clocks.allAreInOnePlace()) {
            IntStream.range(0, clocks.size()).forEach(this::welcome);
            finishCuts();
        }
    }

    private void onFinish(ToServer.Finish finish) {
        clocks.set(finish.worker(), WorkerClocks.Status.FINISHED, finish.clock());
        if (clocks.allAre(WorkerClocks.Status.FINISHED)) {
            closeRounds();
            log(TraceEvent.Finished::new);
            host.onFinished();
        }
    }

    private void closeRounds() {
        closed = Math.max(closed, clocks.completeRounds());
        while (!pending.isEmpty() && pending.firstKey() < Math.min(closed, cuts.limit())) {
            log(() -> new TraceEvent.RoundApplied(pending.firstKey()));
            apply(pending.pollFirstEntry().getValue());
        }
        // No pull of the next epoch is served before this point, so the totals hold none of its pushes.
        long applied = plan.consistency().isSynchronous() ? Math.min(closed, cuts.limit()) : closed;
        if (cuts.held().isEmpty() && totals.advanceTo(applied, plan.roundsPerEpoch()) && coordinator != null) {
            coordinator.endEpoch();
        }
    }

    private PullQueues.Answered answer(ToServer.Pull pull) {
        ServerTables.Served served = tables.read(pull.keys());
        if (coordinator != null) {
            coordinator.onServed(pull.round());
        }
        host.send(pull.worker(), new ToWorker.Reply(tables.server(), pull.round(), served.values()));
        return new PullQueues.Answered(served, updates);
    }

    private boolean mayServe(ToServer.Pull pull) {
        return pull.needs() <= closed
                && pull.round() < cuts.limit()
                && (coordinator == null || !coordinator.holdsBackPullOf(pull.round()));
    }
}
