package dev.flinkps.internal.server;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.clock.WorkerClocks;
import dev.flinkps.internal.protocol.Cut;
import dev.flinkps.internal.protocol.NextPass;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.server.cut.CutSchedule;
import dev.flinkps.internal.server.cut.Cuts;
import dev.flinkps.internal.shards.RunTotals;
import dev.flinkps.internal.trace.TraceEvent;
import dev.flinkps.metric.Epoch;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What server 0 does beside holding rows: it ends epochs, decides when a version is cut, and tells the workers of each other. */
final class Coordinator {
    private final ServerPlan plan;
    private final int servers;
    private final RunTotals totals;
    private final Cuts cuts;
    private final ServerMachine.Host host;
    private final Consumer<TraceEvent> trace;
    private final BitSet greeted = new BitSet();

    /** Only in a job that publishes. */
    private @Nullable CutSchedule schedule;

    private boolean lastEpoch;
    private long announcedAlignment = ToWorker.Aligning.NONE;

    Coordinator(
            ServerPlan plan,
            int servers,
            RunTotals totals,
            Cuts cuts,
            ServerMachine.Host host,
            Consumer<TraceEvent> trace) {
        this.plan = plan;
        this.servers = servers;
        this.totals = totals;
        this.cuts = cuts;
        this.host = host;
        this.trace = trace;
    }

    void follow(@Nullable CutSchedule versions) {
        schedule = versions;
    }

    /** Sees every message that server 0 gets, and says whether it was for the coordinator alone. */
    boolean receive(ToServer message, WorkerClocks clocks) {
        int worker = message.worker();
        if (schedule != null) {
            schedule.observe(message);
        }
        if (message instanceof ToServer.EpochEnd end) {
            lastEpoch = end.last();
            return false;
        } else if (message instanceof ToServer.Hello) {
            greeted.set(worker);
            host.send(worker, new ToWorker.Layout(servers, totals.recentPasses()));
            host.send(worker, new ToWorker.Aligning(announcedAlignment));
        } else if (message instanceof ToServer.Overdue) {
            if (clocks.hasArrived(worker)) {
                throw barrierFailure("timed out", clocks);
            }
        } else if (message instanceof ToServer.Jam) {
            broadcast(new ToWorker.PeerJammed());
        } else if (message instanceof ToServer.Mark mark) {
            mark(worker, mark.checkpoint(), clocks);
        } else if (message instanceof ToServer.Unmark) {
            mark(worker, ToWorker.Aligning.NONE, clocks);
        } else {
            return false;
        }
        return true;
    }

    private void mark(int worker, long checkpoint, WorkerClocks clocks) {
        clocks.mark(worker, checkpoint);
        boolean workersWaitForEachOther =
                plan.consistency().staleness().isPresent() || plan.roundsPerEpoch() > 0 || schedule != null;
        long aligning = clocks.aligning(schedule != null);
        if (plan.streaming() && workersWaitForEachOther && aligning != announcedAlignment) {
            announcedAlignment = aligning;
            broadcast(new ToWorker.Aligning(announcedAlignment));
        }
    }

    /** Says whether that may have made a version due. */
    boolean passTime(long millis) {
        if (schedule != null) {
            schedule.pass(millis);
        }
        return schedule != null;
    }

    boolean holdsBackPullOf(long round) {
        return schedule != null && schedule.blocks(round);
    }

    void onServed(long round) {
        if (schedule != null) {
            schedule.onServed(round);
        }
    }

    void cutIfDue(int workers) {
        if (schedule != null && cuts.isEmpty()) {
            schedule.due(workers).ifPresent(this::announce);
        }
    }

    private void announce(Cut cut) {
        cuts.add(cut);
        broadcast(new ToWorker.Announce(cut));
    }

    /** Every worker has come to the end of an epoch, or to a program's barrier. */
    void onAllArrived(WorkerClocks clocks) {
        if (!clocks.allAreInOnePlace()) {
            throw barrierFailure("does not match", clocks);
        }
        // A restore after a dataset's last epoch comes here again, with nothing learned.
        if (!(lastEpoch && totals.ended && totals.epochIsEmpty())) {
            endEpoch();
        }
        lastEpoch |= !plan.streaming() && plan.stopRule().stopsAfter(totals.recentPasses());
        totals.ended = lastEpoch;
        if (schedule != null) {
            if (lastEpoch && !plan.streaming()) {
                schedule.requireGateMetric();
            }
            schedule.dueAtEpochEnd(lastEpoch).ifPresent(this::announce);
        }
    }

    void endEpoch() {
        // A stream can end twice: when it is drained, and again after a restore.
        if (!(plan.streaming() && totals.epochIsEmpty())) {
            Epoch epoch = totals.endEpoch();
            trace.accept(new TraceEvent.EpochEnded());
            broadcast(new ToWorker.EpochEnded(epoch));
            if (!NextPass.wasClosing(epoch)) {
                host.onEpoch(epoch);
            }
        }
    }

    private BadInputException barrierFailure(String what, WorkerClocks clocks) {
        return new BadInputException(
                "Barrier number " + (totals.progress().epochs() + 1) + " " + what + ": " + clocks.whereabouts() + ".");
    }

    /** A worker that has not said hello may not be running yet. Its layout will tell it what it missed. */
    private void broadcast(ToWorker message) {
        greeted.stream().forEach(worker -> host.send(worker, message));
    }
}
