package dev.flinkps.internal.worker;

import dev.flinkps.internal.clock.Membership;
import dev.flinkps.internal.data.MetricTally;
import dev.flinkps.internal.protocol.NextPass;
import dev.flinkps.internal.protocol.Participant;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.worker.TrainingPlan;
import java.util.ArrayDeque;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** A worker's side of the protocol: events in, messages out, with no thread or clock of its own. */
public final class WorkerMachine<I, O> implements Participant<I> {
    /** What a program's snapshot has in place of the input's fingerprint. */
    public static final String PROGRAM = "a program";
    /** The highest format number of a snapshot. All start alike, so that each kind of worker can recognize the other's. */
    public static final int NEWEST_FORMAT = WorkerSnapshot.TIMED_VERSION;

    /** The most batches that a worker has between request and push. */
    public static final int MAX_IN_FLIGHT = 3;
    /** The batches that a worker takes from a stream beyond those in flight. */
    public static final int BACKLOG_BATCHES = 2;

    private enum Phase {
        /** Waits for the layout. */
        STARTING,
        /** Waits for a welcome from every server. */
        JOINING,
        RUNNING,
        IDLE,
        FINISHED
    }

    private final TrainingPlan<I, O> plan;
    private final int index;
    private final int alignmentLimit;
    private final int depth;
    private final Host<O> host;
    private final Membership membership;
    private final Intake<I> intake;
    private final EventTimes<O> times;
    private final Passes passes;
    private final StarvationTimer starvation;
    private final LocalStates states;
    private final OpenWorker user = new OpenWorker();
    private final MetricTally unsent = new MetricTally();
    private final ArrayDeque<Batch<I>> inFlight = new ArrayDeque<>();
    private final ArrayDeque<Batch<I>> spare = new ArrayDeque<>();

    private Consumer<List<I>> recorder = batch -> {};
    private Phase phase = Phase.STARTING;
    private boolean endedAnEpoch;
    /** The size of a full batch in the next round. */
    private int batchSize;

    private long aligning = ToWorker.Aligning.NONE;
    private long lastPassedCheckpoint = ToWorker.Aligning.NONE;

    public WorkerMachine(
            TrainingPlan<I, O> plan, int index, int workers, int shards, WorkerInput<I> input, Host<O> host) {
        this.plan = plan;
        this.index = index;
        this.host = host;
        alignmentLimit = input.alignmentLimit();
        depth = plan.consistency().staleness().orElse(1) == 0 ? 2 : MAX_IN_FLIGHT;
        membership = new Membership(index, workers, shards, host);
        intake = new Intake<>(index, workers, input, unsent);
        times = new EventTimes<>(host);
        passes = new Passes(plan, intake.isStream());
        starvation = new StarvationTimer(input.starvation());
        states = new LocalStates(index, workers);
        batchSize = plan.batchSize(0);
    }

    @Override
    public void restore(List<byte[]> stored) {
        List<WorkerSnapshot> snapshots =
                stored.stream().map(WorkerSnapshot::decode).toList();
        intake.restore(snapshots, times);
        for (WorkerSnapshot snapshot : snapshots) {
            advanceRoundTo(snapshot.clock());
            unsent.record(snapshot.unsent());
            states.restore(snapshot.states());
        }
    }

    @Override
    public void start() {
        user.open(plan.worker(), states);
        membership.hello();
    }

    @Override
    public boolean wantsInput() {
        // Rounds that wait for an alignment would never free room, and the barrier is behind the input.
        return !backlogFull() || (blocksAlignment() && intake.size() < alignmentLimit);
    }

    private boolean backlogFull() {
        return intake.size() >= BACKLOG_BATCHES * batchSize;
    }

    private boolean blocksAlignment() {
        return aligning > lastPassedCheckpoint;
    }

    @Override
    public void offer(I example, long time) {
        intake.add(example);
        times.add(time);
        starvation.onExample(backlogFull());
        advance();
    }

    @Override
    public void recordTo(Consumer<List<I>> recorder) {
        this.recorder = recorder;
    }

    @Override
    public void reachTime(long time) {
        times.reach(time);
    }

    @Override
    public void endInput() {
        intake.endStream();
        advance();
    }

    @Override
    public void tick() {
        boolean lacksBatch = intake.size() < batchSize;
        if (starvation.onTick(
                lacksBatch && inFlight.isEmpty(),
                lacksBatch && intake.size() > 0,
                !wantsInput() && !inFlight.isEmpty())) {
            host.send(0, new ToServer.Jam(index));
        }
        advance();
    }

    @Override
    public void receive(ToWorker message) {
        boolean handled = membership.receive(message);
        if (message instanceof ToWorker.Reply reply) {
            onReply(reply);
        } else if (message instanceof ToWorker.Layout layout) {
            onLayout(layout);
        } else if (message instanceof ToWorker.Welcome) {
            batchSize = plan.batchSize(membership.round());
            phase = membership.isWelcomed() ? Phase.RUNNING : phase;
        } else if (message instanceof ToWorker.EpochEnded ended) {
            onEpochEnded(ended.epoch());
        } else if (message instanceof ToWorker.Aligning notice) {
            aligning = notice.checkpoint();
        } else if (message instanceof ToWorker.PeerJammed) {
            starvation.onPeerJammed();
        } else if (!handled) {
            throw new IllegalStateException("A worker cannot take " + message + ".");
        }
        advance();
    }

    private void onLayout(ToWorker.Layout layout) {
        int firstUnheard = intake.epoch().orElse(Integer.MAX_VALUE);
        for (Epoch ended : layout.recentEpochs()) {
            if (ended.number() >= firstUnheard) {
                tellWorker(ended);
            }
            passes.end(ended);
        }
        enterEpoch();
        join();
    }

    private void join() {
        phase = Phase.JOINING;
        membership.join();
    }

    private void onEpochEnded(Epoch ended) {
        tellWorker(ended);
        passes.end(ended);
        enterEpoch();
    }

    private void tellWorker(Epoch ended) {
        if (!NextPass.wasClosing(ended)) {
            plan.worker().onEpochEnd(ended, times::emitBetweenBatches);
        }
    }

    private void enterEpoch() {
        passes.enterNext();
        intake.enterEpoch(passes.number(), passes.areOver());
    }

    private void onReply(ToWorker.Reply reply) {
        for (Batch<I> batch : inFlight) {
            if (batch.round() == reply.round()) {
                batch.receive(reply.server(), reply.values());
            }
        }
        while (!inFlight.isEmpty() && inFlight.element().hasAllReplies()) {
            Batch<I> batch = inFlight.remove();
            recorder.accept(batch.examples());
            times.beginBatch(batch.examples().size());
            batch.compute(plan.worker(), passes, times, unsent);
            times.endBatch();
            Batch<I> next = pullRidesOnPush() ? inFlight.peek() : null;
            membership.broadcast(server -> next == null
                    ? pushOf(batch, server)
                    : new ToServer.Bundle(index, List.of(pushOf(batch, server), pullOf(next, server))));
            spare.add(batch);
        }
    }

    private Metrics metricsFor(int server, int examples) {
        return server == 0 ? passes.reported(unsent.drain(), examples) : Metrics.NONE;
    }

    private void advance() {
        if (phase == Phase.IDLE && hasBatch()) {
            join();
        }
        while (phase == Phase.RUNNING && inFlight.size() < depth && hasBatch()) {
            pull();
        }
        if (inFlight.isEmpty() && (phase == Phase.RUNNING || phase == Phase.IDLE)) {
            leaveIfDue();
        }
        if (blocksAlignment() && !wantsInput()) {
            // The barrier lies further behind than memory allows. Losing one checkpoint is better than a deadlock.
            lastPassedCheckpoint = aligning;
            host.abortCheckpoint(aligning);
        }
    }

    private boolean hasBatch() {
        return intake.hasBatch(batchSize) || starvation.partialBatchDue();
    }

    private void pull() {
        Batch<I> batch = spare.isEmpty() ? new Batch<>(plan, index, membership.sharding()) : spare.remove();
        long round = membership.round();
        batch.request(plan.worker(), intake.take(batchSize), round);
        advanceRoundTo(round + 1);
        inFlight.add(batch);
        starvation.onBatch();
        if (inFlight.size() == 1 || !pullRidesOnPush()) {
            membership.broadcast(server -> pullOf(batch, server));
        }
    }

    /** Without staleness a pull cannot be served before the push of the round before, so it is prepared early and sent with that. */
    private boolean pullRidesOnPush() {
        return depth == 2;
    }

    private ToServer pullOf(Batch<I> batch, int server) {
        return new ToServer.Pull(
                index,
                clock(),
                batch.round(),
                roundsNeededBefore(batch.round()),
                batch.keyCount(),
                batch.keysFor(server));
    }

    private ToServer pushOf(Batch<I> batch, int server) {
        int examples = batch.examples().size();
        return new ToServer.Push(
                index, batch.round(), server == 0 ? examples : 0, metricsFor(server, examples), batch.pushFor(server));
    }

    private void advanceRoundTo(long round) {
        membership.advanceTo(round);
        batchSize = plan.batchSize(membership.round());
    }

    private long roundsNeededBefore(long round) {
        OptionalInt staleness = plan.consistency().staleness();
        long epochStart = plan.roundsPerEpoch() == 0 ? 0 : round - round % plan.roundsPerEpoch();
        return Math.max(epochStart, staleness.isPresent() ? round - staleness.getAsInt() : 0);
    }

    private void leaveIfDue() {
        if (!intake.isDrained()) {
            if (phase == Phase.RUNNING && !starvation.waits()) {
                phase = Phase.IDLE;
                membership.leave();
            }
        } else if (endedAnEpoch && (intake.isStream() || passes.areOver())) {
            phase = Phase.FINISHED;
            membership.finish();
        } else {
            endedAnEpoch = true;
            phase = Phase.JOINING;
            membership.endEpoch(metricsFor(0, 0), "", intake.isStream() || passes.areOver());
        }
    }

    @Override
    public long clock() {
        return inFlight.isEmpty() ? membership.round() : inFlight.element().round();
    }

    @Override
    public int pendingExamples() {
        int pending = intake.size();
        for (Batch<I> batch : inFlight) {
            pending += batch.examples().size();
        }
        return pending;
    }

    @Override
    public boolean isFinished() {
        return phase == Phase.FINISHED;
    }

    @Override
    public void beforeBarrier(long checkpoint) {
        lastPassedCheckpoint = Math.max(lastPassedCheckpoint, checkpoint);
        if (!isFinished()) {
            host.send(0, new ToServer.Mark(index, checkpoint));
        }
    }

    @Override
    public void afterBarrier() {
        if (!isFinished()) {
            host.send(0, new ToServer.Unmark(index));
        }
    }

    @Override
    public byte[] snapshot() {
        List<I> unpushed =
                inFlight.stream().flatMap(batch -> batch.examples().stream()).toList();
        return intake.snapshot(clock(), unpushed, unsent.peek(), states.snapshot(), times.snapshot())
                .encode();
    }

    @Override
    public void close() {
        try {
            intake.close();
        } finally {
            user.close();
        }
    }
}
