package dev.flinkps.flink.internal.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.flink.internal.save.HeldClaim;
import dev.flinkps.flink.internal.task.Fatal;
import dev.flinkps.flink.internal.task.LatestAccumulator;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Committer;
import dev.flinkps.internal.publish.Head;
import dev.flinkps.internal.publish.gate.Ledger;
import dev.flinkps.internal.publish.gate.Referee;
import dev.flinkps.internal.wire.Seal;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.jspecify.annotations.Nullable;

/** Drives a {@link Committer}. It commits to a destination, or without one emits the commits for readers in the job. */
public final class CommitSink extends AbstractStreamOperator<Addressed<byte[]>>
        implements OneInputStreamOperator<Addressed<byte[]>, Addressed<byte[]>> {
    private static final long serialVersionUID = 1L;
    private static final int VERSION = 1;

    /**
     * What a loop's committers are made from.
     *
     * @param replaceable see {@link Head#requireOpenTo}
     * @param referee for a loop with a judge. Each committer gets a copy, once all destinations have given it their baselines
     */
    public record Spec(
            String loop,
            String kind,
            @Nullable Destination destination,
            long replaceable,
            Map<String, String> properties,
            @Nullable Referee referee)
            implements Serializable {}

    private final Spec spec;
    private final @Nullable Destination destination;
    /** Server 0 names the real one before any of its parts. */
    private String run;

    private transient @Nullable Committer committer;
    private transient Destination.@Nullable Commits connection;
    private transient boolean checkpointing;
    private transient boolean trainingEnded;
    private transient boolean stopping;
    private transient boolean finished;
    private transient @Nullable ListState<byte[]> uncommitted;
    private transient @Nullable ListState<byte[]> ledger;
    private transient @Nullable VersionMeters meters;

    public CommitSink(Spec spec, String proposedRun) {
        this.spec = spec;
        destination = spec.destination;
        run = proposedRun;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        uncommitted = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("uncommitted", BytePrimitiveArraySerializer.INSTANCE));
        ledger = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("gate", BytePrimitiveArraySerializer.INSTANCE));
        Iterator<byte[]> stored = ledger.get().iterator();
        Fatal.ifBadInput(() -> meters =
                new VersionMeters(getMetricGroup(), stored.hasNext() ? Ledger.decode(stored.next()) : Ledger.EMPTY));
        getRuntimeContext()
                .addAccumulator(LatestAccumulator.versionsOf(spec.loop, spec.kind), requireNonNull(meters).accumulator);
    }

    /** Makes the commits that a failure after their checkpoint prevented. Their chunks are at the destination. */
    private void recover(Destination place, Head head) throws Exception {
        List<Commit> stored = new ArrayList<>();
        for (byte[] bytes : requireNonNull(uncommitted).get()) {
            WireReader in = new WireReader(Seal.open("The state of due commits", bytes))
                    .version("The state of due commits", VERSION);
            // A restored job may have another destination.
            if (in.text().equals(place.toString())) {
                stored.add(Commit.decode(in.bytes()));
            }
        }
        while (!stored.isEmpty()
                && stored.get(0).number() <= head.number()
                && !head.run().isEmpty()) {
            // It was committed after the checkpoint, which therefore has not counted it.
            requireNonNull(meters).onCommitted(requireNonNull(connection).asCommitted(stored.remove(0)));
        }
        if (!stored.isEmpty()) {
            // Release 0.1 stored them without their run.
            runAs(stored.get(0).run().isEmpty() ? run : stored.get(0).run());
            commit(stored);
        }
    }

    private void runAs(String id) {
        run = id;
        if (connection != null) {
            connection.head().requireOpenTo(run, spec.replaceable, requireNonNull(destination));
        }
    }

    @Override
    public void open() throws Exception {
        Referee referee = spec.referee;
        if (referee != null) {
            referee.recall(requireNonNull(meters).ledger().best());
        }
        committer = referee == null ? new Committer() : new Committer(1, referee::rule);
        checkpointing = getContainingTask()
                .getJobConfiguration()
                .getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
                .filter(interval -> interval.toMillis() > 0)
                .isPresent();
        if (!checkpointing && getRuntimeContext().getTaskInfo().getAttemptNumber() > 0) {
            throw new SuppressRestartsException(
                    new BadInputException(
                            "A job that publishes cannot restart without checkpoints, since that would take its versions back."));
        }
        if (destination == null) {
            // Commits have no event time, and must not hold back that of the inputs which are scored.
            output.emitWatermarkStatus(WatermarkStatus.IDLE);
            return;
        }
        Destination place = destination;
        Fatal.<Exception>ifBadInput(() -> {
            connection = place.commits(HeldClaim.holderOf(spec.loop, getRuntimeContext()));
            recover(place, connection.head());
        });
    }

    @Override
    public void processElement(StreamRecord<Addressed<byte[]>> element) throws IOException {
        Addressed<byte[]> record = element.getValue();
        if (record.target() == VersionRouter.RUN) {
            Fatal.ifBadInput(() -> runAs(new String(record.message(), UTF_8)));
        } else if (record.target() == VersionRouter.END) {
            trainingEnded = true;
        } else {
            requireNonNull(committer).add(VersionRouter.partOf(record));
        }
        // A restore repeats only the end of training, so readers in the job need not wait for the last version.
        if (!checkpointing || (trainingEnded && destination == null)) {
            commit(requireNonNull(committer).releaseAll());
        }
    }

    @Override
    public void processWatermark(Watermark ignored) {}

    @Override
    public void processWatermarkStatus(WatermarkStatus ignored) {}

    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpoint, long time, CheckpointOptions options, CheckpointStreamFactory streams) throws Exception {
        requireNonNull(committer).onBarrier(checkpoint);
        Ledger counted = requireNonNull(meters).ledger();
        requireNonNull(ledger)
                .update(List.of((spec.referee == null ? counted : counted.with(spec.referee.best())).encode()));
        if (destination != null) {
            String place = destination.toString();
            requireNonNull(uncommitted)
                    .update(committer.uncommitted().stream()
                            .map(commit -> Seal.around(new WireWriter()
                                    .number(VERSION)
                                    .text(place)
                                    .bytes(commit.withRun(run, Map.of()).encode())
                                    .toBytes()))
                            .toList());
        }
        stopping |= options.getCheckpointType() instanceof SavepointType savepoint && savepoint.isSynchronous();
        return super.snapshotState(checkpoint, time, options, streams);
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        List<Commit> due = requireNonNull(committer).onComplete(checkpoint);
        // A job that is stopping has nothing more to publish, and should keep its savepoint.
        if (due.isEmpty() && connection != null && !stopping && !finished) {
            Fatal.ifBadInput(connection::requireOwn);
        }
        commit(due);
    }

    @Override
    public void finish() throws IOException {
        finished = true;
        // Nothing can be emitted after the last checkpoint. Readers in the job end with it, and so does all they emit.
        if (destination == null) {
            commit(requireNonNull(committer).releaseAll());
        }
    }

    private void commit(List<Commit> safe) throws IOException {
        List<Commit> commits = safe.stream()
                .map(commit -> commit.withRun(run, spec.properties))
                .toList();
        if (connection != null && !commits.isEmpty()) {
            Destination.Commits open = connection;
            Fatal.ifBadInput(() -> {
                open.head().requireBefore(commits.get(0), requireNonNull(destination));
                open.commit(commits).forEach(requireNonNull(meters)::onCommitted);
            });
        } else if (!stopping) {
            commits.forEach(commit -> output.collect(new StreamRecord<>(new Addressed<>(0, commit.encode()))));
            commits.forEach(requireNonNull(meters)::onCommitted);
        }
    }

    @Override
    public void close() throws Exception {
        try (Destination.Commits open = connection) {
            StreamTask<?, ?> task = getContainingTask();
            if (open != null && finished && !task.isCanceled() && !task.isFailing()) {
                open.finish();
            }
        }
        super.close();
    }
}
