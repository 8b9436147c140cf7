package dev.flinkps.harness.internal.replay;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.harness.Replay;
import dev.flinkps.internal.folder.LocalFolder;
import dev.flinkps.internal.model.WarmStart;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.shards.Contribution;
import dev.flinkps.internal.shards.RunTotals;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.MemoryRowStore;
import dev.flinkps.internal.trace.TraceEvent;
import dev.flinkps.internal.trace.TraceFile;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Progress;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Makes one server's reads and updates in their recorded order. */
public final class ReplayedServer {
    record Arrived(Contribution push, Replay.Source source) {}

    /** The read for a worker's n-th batch, which came after so many of this server's updates. */
    private record Read(long updates, int worker, int batch) {}

    private final int index;
    private final boolean synchronous;
    private final long stopRound;
    private final List<TraceEvent> events;
    private final List<? extends ReplayedWorker<?, ?>> workers;
    private final ServerTables tables;
    private final RunTotals totals = new RunTotals();
    private final ArrayDeque<Read> reads;
    private final int[] pushesOf;
    private final Map<Long, List<Arrived>> pending = new HashMap<>();
    private List<Arrived> applying = List.of();
    private int nextEvent;
    private long updates;
    private long lastRound;

    public ReplayedServer(
            int index,
            TraceFile trace,
            Sharding sharding,
            TrainingPlan<?, ?> plan,
            List<? extends ReplayedWorker<?, ?>> workers,
            List<Watch> watches,
            long stopRound)
            throws IOException {
        this.index = index;
        this.workers = workers;
        this.stopRound = stopRound;
        synchronous = plan.consistency().isSynchronous();
        events = trace.events().get(index);
        pushesOf = new int[workers.size()];
        reads = readsOf(events, workers.size(), synchronous);
        ParameterTable[] watched = IntStream.range(0, plan.tables().size())
                .mapToObj(table -> watched(plan.tables().get(table), table, watches))
                .toArray(ParameterTable[]::new);
        tables = new ServerTables(
                ServerPlan.of(plan.withWorker(plan.worker(), watched), false),
                sharding,
                index,
                Long.MAX_VALUE,
                table -> new MemoryRowStore());
        WarmStart start = trace.header().warmStart();
        if (start != null) {
            lastRound = start.load(new LocalFolder(Path.of(start.location())), tables);
        }
    }

    private static ArrayDeque<Read> readsOf(List<TraceEvent> events, int workers, boolean synchronous) {
        List<Read> reads = new ArrayList<>();
        int[] batches = new int[workers];
        long updates = 0;
        for (TraceEvent event : events) {
            if (event instanceof TraceEvent.Pushed push) {
                reads.add(new Read(updates - push.readAge(), push.worker(), batches[push.worker()]++));
            }
            boolean applies =
                    synchronous ? event instanceof TraceEvent.RoundApplied : event instanceof TraceEvent.Pushed;
            updates += applies || event instanceof TraceEvent.Aged ? 1 : 0;
        }
        reads.sort(Comparator.comparingLong(Read::updates));
        return new ArrayDeque<>(reads);
    }

    private ParameterTable watched(ParameterTable table, int number, List<Watch> watches) {
        UpdateFunction update = table.update();
        for (Watch watch : watches) {
            if (watch.table().equals(table.name())) {
                update = new WatchedUpdate(update, watch, () -> sourcesOf(number, watch.key()));
            }
        }
        return table.updatedBy(update);
    }

    private List<Replay.Source> sourcesOf(int table, long key) {
        return applying.stream()
                .filter(arrived -> Arrays.stream(
                                arrived.push.tables().get(table).rows().keys())
                        .anyMatch(pushed -> pushed == key))
                .map(Arrived::source)
                .sorted(Comparator.comparingInt(Replay.Source::worker))
                .toList();
    }

    /** Makes the next read or handles the next event. False if that has to wait for another server, or for ever. */
    public boolean advance() {
        Read read = reads.peek();
        if (read != null && read.updates <= updates) {
            return workers.get(read.worker).read(read.batch, tables) && reads.remove(read);
        }
        if (nextEvent == events.size() || reachedStop()) {
            return false;
        }
        TraceEvent event = events.get(nextEvent);
        if (event instanceof TraceEvent.Pushed recorded && !receive(recorded)) {
            return false;
        }
        if (event instanceof TraceEvent.RoundApplied applied) {
            apply(requireNonNull(pending.remove(applied.round())));
        } else if (event instanceof TraceEvent.Aged aged) {
            tables.advanceTo(aged.second());
            updates++;
        } else if (event instanceof TraceEvent.EpochEnded) {
            Epoch epoch = totals.endEpoch();
            workers.forEach(worker -> worker.endEpoch(epoch));
        }
        nextEvent++;
        return true;
    }

    private boolean receive(TraceEvent.Pushed recorded) {
        Arrived arrived = workers.get(recorded.worker()).push(pushesOf[recorded.worker()], index);
        if (arrived == null) {
            return false;
        }
        if (arrived.push.checksum() != recorded.checksum()) {
            throw new BadInputException("The replay diverges in round " + recorded.round() + ": the push of "
                    + arrived.source + " is not the recorded one. The input or the code differs.");
        }
        pushesOf[recorded.worker()]++;
        lastRound = Math.max(lastRound, recorded.round());
        if (synchronous) {
            pending.computeIfAbsent(recorded.round(), unused -> new ArrayList<>())
                    .add(arrived);
        } else {
            apply(List.of(arrived));
        }
        return true;
    }

    private void apply(List<Arrived> pushes) {
        applying = pushes;
        tables.apply(pushes.stream().map(Arrived::push).toList(), totals);
        totals.advanceTo(lastRound + 1, 0);
        updates++;
    }

    public boolean reachedStop() {
        return nextEvent < events.size()
                && events.get(nextEvent) instanceof TraceEvent.Pushed push
                && push.round() >= stopRound;
    }

    /** Whether the trace has too few of this server's events to tell what it held at the stop. */
    public boolean ranOutBeforeStop() {
        return nextEvent == events.size() && !isFinished();
    }

    public boolean isFinished() {
        return nextEvent == events.size() && nextEvent > 0 && events.get(nextEvent - 1) instanceof TraceEvent.Finished;
    }

    public long lastRound() {
        return lastRound;
    }

    public ServerTables tables() {
        return tables;
    }

    public Progress progress() {
        return totals.progress();
    }
}
