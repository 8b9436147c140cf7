package dev.flinkps.harness;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.LocalFolder;
import dev.flinkps.internal.model.WarmStart;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.shards.Contribution;
import dev.flinkps.internal.shards.RunTotals;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.MemoryRowStore;
import dev.flinkps.internal.trace.TraceEvent;
import dev.flinkps.internal.trace.TraceReader;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Progress;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes one server's reads and updates in their recorded order. */
final class ReplayedServer {
    record Arrived(Contribution push, Replay.Source source, List<?> examples) {}

    private final int index;
    private final boolean synchronous;
    private final boolean comparesBits;
    private final long stopRound;
    private final Timeline timeline;
    private final List<? extends ReplayedWorker<?, ?>> workers;
    private final ServerTables tables;
    private final RunTotals totals = new RunTotals();
    private final long[] pushesOf;

    /** The pushes that wait for their round or for a cut, by round. */
    private final TreeMap<Long, List<Arrived>> pending = new TreeMap<>();

    private List<Arrived> applying = List.of();
    private @Nullable TraceEvent lastEvent;
    private boolean starved;
    private long lastRound;

    ReplayedServer(
            int index,
            TraceReader trace,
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
        comparesBits = trace.header().arithmetic() == plan.worker().arithmetic();
        timeline = new Timeline(trace, index);
        pushesOf = new long[workers.size()];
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

    private ParameterTable watched(ParameterTable table, int number, List<Watch> watches) {
        UpdateFunction update = table.update();
        for (Watch watch : watches) {
            if (watch.table().equals(table.name())) {
                update = new WatchedUpdate(update, watch, () -> sourcesOf(number, watch.key()));
            }
        }
        return table.updatedBy(update);
    }

    private List<Arrived> sourcesOf(int table, long key) {
        return applying.stream()
                .filter(arrived -> Arrays.stream(
                                arrived.push.tables().get(table).rows().keys())
                        .anyMatch(pushed -> pushed == key))
                .sorted(Comparator.comparingInt(arrived -> arrived.source.worker()))
                .toList();
    }

    /** Makes the next read or handles the next event. False if that has to wait for another server, or for ever. */
    public boolean advance() throws IOException {
        Timeline.Read read = timeline.dueRead();
        if (read != null) {
            starved = !workers.get(read.worker()).read(read.batch(), tables);
            if (!starved) {
                timeline.passRead();
            }
            return !starved;
        }
        TraceEvent event = timeline.nextEvent();
        if (event == null || reachedStop()) {
            return false;
        }
        if (event instanceof TraceEvent.Pushed recorded && !receive(recorded)) {
            return false;
        }
        if (event instanceof TraceEvent.RoundApplied applied) {
            apply(requireNonNull(pending.remove(applied.round())));
        } else if (event instanceof TraceEvent.Released released) {
            release(released);
        } else if (event instanceof TraceEvent.CutsDropped) {
            pending.values().forEach(pushes -> pushes.forEach(push -> apply(List.of(push))));
            pending.clear();
        } else if (event instanceof TraceEvent.Aged aged) {
            tables.advanceTo(aged.second());
        } else if (event instanceof TraceEvent.EpochEnded) {
            Epoch epoch = totals.endEpoch();
            workers.forEach(worker -> worker.endEpoch(epoch));
        }
        lastEvent = event;
        timeline.passEvent();
        return true;
    }

    private void release(TraceEvent.Released released) {
        List<Arrived> held = requireNonNull(pending.remove(released.round()));
        for (Arrived push : held) {
            if (push.source.worker() == released.worker()) {
                apply(List.of(push));
            } else {
                hold(push);
            }
        }
    }

    private void hold(Arrived arrived) {
        pending.computeIfAbsent(arrived.push.round(), unused -> new ArrayList<>())
                .add(arrived);
    }

    private boolean receive(TraceEvent.Pushed recorded) {
        Arrived arrived = workers.get(recorded.worker()).push(pushesOf[recorded.worker()], index);
        if (arrived == null) {
            return false;
        }
        if (comparesBits && arrived.push.checksum() != recorded.checksum()) {
            throw new BadInputException("The replay diverges in round " + recorded.round() + ": the push of "
                    + arrived.source + " is not the recorded one. The input or the code differs.");
        }
        pushesOf[recorded.worker()]++;
        lastRound = Math.max(lastRound, recorded.round());
        if (synchronous || lastEvent instanceof TraceEvent.Held) {
            hold(arrived);
        } else {
            apply(List.of(arrived));
        }
        return true;
    }

    private void apply(List<Arrived> pushes) {
        applying = pushes;
        tables.apply(pushes.stream().map(Arrived::push).toList(), totals);
        totals.advanceTo(lastRound + 1, 0);
    }

    public boolean reachedStop() {
        return timeline.nextEvent() instanceof TraceEvent.Pushed push && push.round() >= stopRound;
    }

    /** Whether the trace has too few events or examples to tell what this server held at the stop. */
    public boolean ranOutBeforeStop() {
        return (timeline.nextEvent() == null && !isFinished()) || (starved && !reachedStop());
    }

    public boolean isFinished() {
        return timeline.nextEvent() == null && lastEvent instanceof TraceEvent.Finished;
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
