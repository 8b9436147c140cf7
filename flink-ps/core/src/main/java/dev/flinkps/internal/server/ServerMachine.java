package dev.flinkps.internal.server;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.trace.TraceEvent;
import dev.flinkps.internal.trace.TraceLog;
import dev.flinkps.internal.wire.Cut;
import dev.flinkps.internal.wire.ToServer;
import dev.flinkps.internal.wire.ToWorker;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Progress;
import java.util.ArrayList;
import java.util.BitSet;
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
    private final ProgramDesk desk;
    private final RunningTime time;
    private final ServerTables tables;
    private final Host host;
    private final BitSet greeted = new BitSet();
    private final TreeMap<Long, List<Contribution>> pending = new TreeMap<>();

    private Roster roster = new Roster(0, 0);
    private PullQueues pulls = new PullQueues(0);
    private Ledger ledger = new Ledger();
    private final Cuts cuts = new Cuts();
    private @Nullable Publisher publisher;
    /** Only on server 0 of a job that publishes. */
    private @Nullable CutSchedule schedule;

    private boolean lastEpoch;
    private @Nullable TraceLog trace;
    private long updates;
    private long closed;
    private long announcedAlignment = ToWorker.Aligning.NONE;

    public ServerMachine(ServerPlan plan, ServerTables tables, Host host) {
        this.plan = plan;
        desk = new ProgramDesk(plan, tables);
        time = new RunningTime(plan.tables());
        this.tables = tables;
        this.host = host;
    }

    /** Logs from now on what timing decides on this server. */
    public void recordTo(TraceLog log) {
        trace = log;
    }

    /** Call it after any restore or warm start. */
    public void publishTo(Publisher.Setup setup) {
        publisher = new Publisher(setup, plan, tables, ledger, closed);
        schedule = publisher.schedule;
    }

    /** Lets time pass for the publishing schedule, with or without messages. */
    public void tick(long millis) {
        if (schedule != null && roster.size() > 0) {
            schedule.pass(millis);
            advance();
        }
    }

    public int workers() {
        return roster.size();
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
        List<ShardSnapshot> snapshots = shards.stream()
                .map(bytes -> ShardSnapshot.decode(bytes, tables.shapes(), resetsSlots))
                .toList();
        snapshots.forEach(snapshot -> time.resumeAt(snapshot.seconds()));
        ShardSnapshot.preload(snapshots, tables, time.seconds());
        for (ShardSnapshot snapshot : snapshots) {
            snapshot.pending().forEach(this::hold);
            // A worker that was joining held some servers back. It joins again, at no earlier round than any reached.
            closed = Math.max(closed, snapshot.closed());
        }
        if (tables.server() == 0 && !snapshots.isEmpty()) {
            ledger = snapshots.get(0).ledger();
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
        return ShardSnapshot.ofServer(tables, closed, time.seconds(), unapplied, ledger).stream()
                .map(ShardSnapshot::encode)
                .toList();
    }

    /** Only server 0 knows more than the rounds. */
    public Progress progress() {
        return ledger.progress();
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
        int worker = message.worker();
        if (schedule != null) {
            schedule.observe(message);
        }
        if (message instanceof ToServer.Marker marker) {
            cuts.mark(worker, marker.cut());
        } else if (message instanceof ToServer.Pull pull) {
            roster.set(worker, Roster.Status.ACTIVE, pull.clock());
            pulls.park(pull);
        } else if (message instanceof ToServer.Push push) {
            onPush(push);
        } else if (message instanceof ToServer.Fetch fetch) {
            roster.set(worker, Roster.Status.ACTIVE, fetch.clock());
            desk.park(fetch);
        } else if (message instanceof ToServer.Store store) {
            desk.accept(store).ifPresent(this::holdOrApply);
            host.send(worker, new ToWorker.Stored(tables.server()));
        } else if (message instanceof ToServer.Clock clock) {
            roster.set(worker, Roster.Status.ACTIVE, clock.clock());
            ledger.add(0, clock.metrics());
        } else if (message instanceof ToServer.Overdue) {
            if (roster.hasArrived(worker)) {
                throw barrierFailure("timed out");
            }
        } else if (message instanceof ToServer.Hello hello) {
            expect(hello.workers());
            greeted.set(worker);
            host.send(worker, new ToWorker.Layout(tables.sharding().servers(), ledger.recentPasses()));
            host.send(worker, new ToWorker.Aligning(announcedAlignment));
        } else if (message instanceof ToServer.Join join) {
            expect(join.workers());
            welcome(worker);
        } else if (message instanceof ToServer.Leave leave) {
            roster.set(worker, Roster.Status.IDLE, leave.clock());
        } else if (message instanceof ToServer.EpochEnd end) {
            onEpochEnd(end);
        } else if (message instanceof ToServer.Finish finish) {
            onFinish(finish);
        } else if (message instanceof ToServer.Jam) {
            broadcast(new ToWorker.PeerJammed());
        } else if (message instanceof ToServer.Mark mark) {
            mark(worker, mark.checkpoint());
        } else if (message instanceof ToServer.Unmark) {
            mark(worker, ToWorker.Aligning.NONE);
        } else {
            throw new IllegalStateException("A server cannot take " + message + ".");
        }
        advance();
    }

    private void mark(int worker, long checkpoint) {
        roster.mark(worker, checkpoint);
        announceAlignment();
    }

    private void advance() {
        closeRounds();
        finishCuts();
        if (schedule != null && cuts.isEmpty()) {
            schedule.due(roster.size()).ifPresent(this::announce);
        }
        if (roster.hasArrived(0) && roster.allAre(Roster.Status.AT_EPOCH_END) && !cuts.delaysEpochEnd()) {
            releaseWorkers();
        }
        pulls.serve(this::mayServe, this::answer);
        desk.serve(closed, host);
    }

    private void announce(Cut cut) {
        cuts.add(cut);
        broadcast(new ToWorker.Announce(cut));
    }

    private void finishCuts() {
        for (Optional<Cut> cut = cuts.takeReady(roster, closed);
                cut.isPresent();
                cut = cuts.takeReady(roster, closed)) {
            requireNonNull(publisher).write(cut.get());
            cuts.release().forEach(push -> apply(List.of(push)));
            closeRounds();
        }
    }

    private void expect(int workers) {
        if (roster.size() == 0) {
            roster = new Roster(workers, closed);
            pulls = new PullQueues(workers);
        }
    }

    private void welcome(int worker) {
        roster.set(worker, Roster.Status.ACTIVE, closed);
        host.send(worker, new ToWorker.Welcome(closed));
    }

    private void onPush(ToServer.Push push) {
        PullQueues.Answered answered = pulls.takeAnswered(push.worker());
        Contribution contribution = answered.read().complete(push);
        long readAge = updates - answered.updatesBefore();
        log(() ->
                new TraceEvent.Pushed(push.worker(), push.round(), push.examples(), readAge, contribution.checksum()));
        holdOrApply(contribution);
        roster.set(push.worker(), Roster.Status.ACTIVE, push.round() + 1);
    }

    private void holdOrApply(Contribution push) {
        if (plan.consistency().isSynchronous()) {
            hold(push);
        } else if (!cuts.hold(push)) {
            apply(List.of(push));
        }
    }

    private void apply(List<Contribution> pushes) {
        tables.apply(pushes, ledger);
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

    private void onEpochEnd(ToServer.EpochEnd end) {
        roster.arrive(end.worker(), end.clock(), end.place());
        ledger.add(0, end.metrics());
        lastEpoch = end.last();
    }

    private void releaseWorkers() {
        if (roster.allAreInOnePlace()) {
            // A restore after a dataset's last epoch comes here again, with nothing learned.
            if (!(lastEpoch && ledger.ended && ledger.epochIsEmpty())) {
                endEpoch();
            }
            lastEpoch |=
                    tables.server() == 0 && !plan.streaming() && plan.stopRule().stopsAfter(ledger.recentPasses());
            ledger.ended = lastEpoch;
            if (schedule != null) {
                if (lastEpoch && !plan.streaming()) {
                    schedule.requireGateMetric();
                }
                schedule.dueAtEpochEnd(lastEpoch).ifPresent(this::announce);
            }
            IntStream.range(0, roster.size()).forEach(this::welcome);
            finishCuts();
        } else if (tables.server() == 0) {
            throw barrierFailure("does not match");
        }
    }

    private BadInputException barrierFailure(String what) {
        return new BadInputException(
                "Barrier number " + (progress().epochs() + 1) + " " + what + ": " + roster.whereabouts() + ".");
    }

    private void onFinish(ToServer.Finish finish) {
        roster.set(finish.worker(), Roster.Status.FINISHED, finish.clock());
        if (roster.allAre(Roster.Status.FINISHED)) {
            closeRounds();
            log(TraceEvent.Finished::new);
            host.onFinished();
        }
    }

    private void closeRounds() {

        closed = Math.max(closed, roster.completeRounds());
        while (!pending.isEmpty() && pending.firstKey() < Math.min(closed, cuts.limit())) {
            log(() -> new TraceEvent.RoundApplied(pending.firstKey()));
            apply(pending.pollFirstEntry().getValue());
        }
        // No pull of the next epoch is served before this point, so the ledger holds none of its pushes.
        long applied = plan.consistency().isSynchronous() ? Math.min(closed, cuts.limit()) : closed;
        if (cuts.held().isEmpty() && ledger.advanceTo(applied, plan.roundsPerEpoch())) {
            endEpoch();
        }
    }

    private void endEpoch() {
        // A stream can end twice: when it is drained, and again after a restore.
        if (tables.server() == 0 && !(plan.streaming() && ledger.epochIsEmpty())) {
            Epoch epoch = ledger.endEpoch();
            log(TraceEvent.EpochEnded::new);
            broadcast(new ToWorker.EpochEnded(epoch));
            if (!NextPass.wasClosing(epoch)) {
                host.onEpoch(epoch);
            }
        }
    }

    private PullQueues.Answered answer(ToServer.Pull pull) {
        ServerTables.Served served = tables.read(pull.keys());
        if (schedule != null) {
            schedule.onServed(pull.round());
        }
        host.send(pull.worker(), new ToWorker.Reply(tables.server(), pull.round(), served.values()));
        return new PullQueues.Answered(served, updates);
    }

    private boolean mayServe(ToServer.Pull pull) {
        return pull.needs() <= closed
                && pull.round() < cuts.limit()
                && (schedule == null || !schedule.blocks(pull.round()));
    }

    private void announceAlignment() {
        boolean workersWaitForEachOther =
                plan.consistency().staleness().isPresent() || plan.roundsPerEpoch() > 0 || publisher != null;
        long aligning = roster.aligning(publisher != null);
        if (plan.streaming() && workersWaitForEachOther && aligning != announcedAlignment) {
            announcedAlignment = aligning;
            broadcast(new ToWorker.Aligning(announcedAlignment));
        }
    }

    /** A worker that has not said hello may not be running yet. Its layout will tell it what it missed. */
    private void broadcast(ToWorker message) {
        greeted.stream().forEach(worker -> host.send(worker, message));
    }
}
