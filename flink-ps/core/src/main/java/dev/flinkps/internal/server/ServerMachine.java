package dev.flinkps.internal.server;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.trace.TraceEvent;
import dev.flinkps.internal.trace.TraceLog;
import dev.flinkps.internal.wire.Cut;
import dev.flinkps.internal.wire.ToServer;
import dev.flinkps.internal.wire.ToWorker;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Progress;
import it.unimi.dsi.fastutil.longs.LongArrayFIFOQueue;
import java.util.ArrayDeque;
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

    /** A worker's pulls, oldest first: those that wait for a round, and those that wait for their push. */
    private static final class Pulls {
        final ArrayDeque<ToServer.Pull> parked = new ArrayDeque<>();
        final ArrayDeque<ServerTables.Served> served = new ArrayDeque<>();
        /** For each served pull, how many updates came before it. */
        final LongArrayFIFOQueue servedAt = new LongArrayFIFOQueue();

        boolean greeted;
    }

    private final ServerPlan plan;
    private final ProgramDesk desk;
    private final RunningTime time;
    private final ServerTables tables;
    private final Host host;
    private final List<Pulls> pulls = new ArrayList<>();
    private final TreeMap<Long, List<Contribution>> pending = new TreeMap<>();

    private Roster roster = new Roster(0, 0);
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
        List<ShardSnapshot> snapshots = shards.stream()
                .map(bytes -> ShardSnapshot.decode(bytes, tables.shapes()))
                .toList();
        snapshots.forEach(snapshot -> time.resumeAt(snapshot.seconds()));
        IntStream.range(0, tables.all().size())
                .forEach(table -> tables.all()
                        .get(table)
                        .preload(
                                time.seconds(),
                                snapshots.stream()
                                        .mapToLong(
                                                snapshot -> snapshot.horizons().get(table))
                                        .max()
                                        .orElse(0),
                                snapshots.stream()
                                        .mapToLong(
                                                snapshot -> snapshot.rowCounts().get(table))
                                        .sum()));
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
        int first = tables.sharding().firstShard(tables.server());
        int count = tables.sharding().firstShard(tables.server() + 1) - first;
        List<List<Contribution>> parts = Stream.concat(
                        pending.values().stream().flatMap(List::stream), cuts.held().stream())
                .map(push -> push.split(tables.all(), first, count))
                .toList();
        return IntStream.range(0, count)
                .mapToObj(i -> new ShardSnapshot(
                        tables.shapes(),
                        closed,
                        time.seconds(),
                        tables.all().stream().map(TableShard::horizon).toList(),
                        tables.all().stream()
                                .map(table -> (table.rowCount() + i) / count)
                                .toList(),
                        parts.stream()
                                .map(part -> part.get(i))
                                .filter(push -> !push.isEmpty())
                                .toList(),
                        first + i == 0 ? ledger : new Ledger()))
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
            pulls.get(worker).parked.add(pull);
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
            pulls.get(worker).greeted = true;
            host.send(
                    worker,
                    new ToWorker.Layout(tables.sharding().servers(), progress().recentEpochs()));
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
        } else {
            roster.mark(worker, message instanceof ToServer.Mark mark ? mark.checkpoint() : ToWorker.Aligning.NONE);
            announceAlignment();
        }
        advance();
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
        servePulls();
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
            Stream.generate(Pulls::new).limit(workers).forEach(pulls::add);
        }
    }

    private void welcome(int worker) {
        roster.set(worker, Roster.Status.ACTIVE, closed);
        host.send(worker, new ToWorker.Welcome(closed));
    }

    private void onPush(ToServer.Push push) {
        Pulls answered = pulls.get(push.worker());
        Contribution contribution = answered.served.remove().complete(push);
        long readAge = updates - answered.servedAt.dequeueLong();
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
            ledger.ended = lastEpoch;
            if (schedule != null) {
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
        if (ledger.advanceTo(
                plan.consistency().isSynchronous()
                        ? Math.min(closed, cuts.limit())
                        : cuts.held().isEmpty() ? closed : 0,
                plan.roundsPerEpoch())) {
            endEpoch();
        }
    }

    private void endEpoch() {
        // A stream can end twice: when it is drained, and again after a restore.
        if (tables.server() == 0 && !(plan.streaming() && ledger.epochIsEmpty())) {
            Epoch epoch = ledger.endEpoch();
            log(TraceEvent.EpochEnded::new);
            broadcast(new ToWorker.EpochEnded(epoch));
            host.onEpoch(epoch);
        }
    }

    private void servePulls() {
        for (Pulls waiting : pulls) {
            while (!waiting.parked.isEmpty() && mayServe(waiting.parked.element())) {
                ToServer.Pull pull = waiting.parked.remove();
                ServerTables.Served served = tables.read(pull.keys());
                waiting.served.add(served);
                if (schedule != null) {
                    schedule.onServed(pull.round());
                }
                waiting.servedAt.enqueue(updates);
                host.send(pull.worker(), new ToWorker.Reply(tables.server(), pull.round(), served.values()));
            }
        }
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
        for (int worker = 0; worker < pulls.size(); worker++) {
            if (pulls.get(worker).greeted) {
                host.send(worker, message);
            }
        }
    }
}
