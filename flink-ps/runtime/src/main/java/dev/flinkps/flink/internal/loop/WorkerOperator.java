package dev.flinkps.flink.internal.loop;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.flink.internal.SerializerCodec;
import dev.flinkps.flink.internal.feedback.Feedback;
import dev.flinkps.flink.internal.feedback.KeepAliveSource;
import dev.flinkps.flink.internal.feedback.SlotMates;
import dev.flinkps.flink.internal.feedback.WorkerLink;
import dev.flinkps.flink.internal.job.JobRequirements;
import dev.flinkps.flink.internal.job.PublishSettings;
import dev.flinkps.flink.internal.task.Fatal;
import dev.flinkps.flink.internal.task.Parallelism;
import dev.flinkps.internal.protocol.Participant;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.wire.Seal;
import dev.flinkps.internal.worker.Work;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.checkpoint.CheckpointException;
import org.apache.flink.runtime.checkpoint.CheckpointFailureReason;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StatePartitionStreamProvider;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractInput;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorV2;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** Drives a {@link Participant} in a task's thread. Input 1 is the {@link KeepAliveSource}, input 2 a stream. */
@SuppressWarnings("serial")
public // The factory is what travels.
final class WorkerOperator<I, O> extends AbstractStreamOperatorV2<Addressed<ToServer>>
        implements MultipleInputStreamOperator<Addressed<ToServer>>, BoundedMultiInput {
    private static final int KEEP_ALIVE = 1;
    private static final int EXAMPLES = 2;
    private static final int LOOK_MILLIS = 100;
    private static final String STATE = "worker";

    /** What a worker is made from. */
    public record Spec<I, O>(
            String loop,
            Work<I, O> work,
            int shards,
            boolean fastPull,
            OutputTag<O> outputs,
            boolean bounded,
            @Nullable StoredStream<I> stored,
            @Nullable PublishSettings publishing,
            int plannedWorkers,
            boolean recording)
            implements Serializable {}

    private final Spec<I, O> spec;
    private final StreamTask<?, ?> task;
    private final MailboxExecutor mailbox;
    private final Participant<I> machine;
    private final HeldWatermarks watermarks;
    private final WorkerLink link;

    /** Only for a program. */
    private final @Nullable Outbox outbox;

    private final boolean streaming;
    private final WorkerMeters meters = new WorkerMeters(getMetricGroup());
    private @Nullable ListState<byte[]> state;
    private @Nullable String keepAliveToken;
    private boolean restored;
    private boolean awaitsSlotMates;
    private final int workers;

    /** A worker that stores its stream starts when that has ended. Flink ends it again after a restore. */
    private boolean storing;
    /** After the barrier of a stop, and after the end, nothing more may be emitted. */
    private boolean stopped;

    WorkerOperator(StreamOperatorParameters<Addressed<ToServer>> parameters, Spec<I, O> spec) {
        super(parameters, spec.work.stream().isPresent() || spec.stored != null ? EXAMPLES : KEEP_ALIVE);
        streaming = spec.work.stream().isPresent();
        this.spec = spec;
        link = new WorkerLink(this::post, spec.fastPull);
        outbox = spec.work instanceof Work.Training ? null : new Outbox(this::transmit, System::nanoTime);
        task = parameters.getContainingTask();
        mailbox = parameters.getMailboxExecutor();
        storing = spec.stored != null;
        workers = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
        machine = spec.work.create(
                getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(), workers, spec.shards, new Host());
        watermarks = new HeldWatermarks(machine, output, spec.bounded);
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        restored = context.isRestored();
        if (spec.recording) {
            Parallelism.requirePlanned(getRuntimeContext(), spec.plannedWorkers, "a recorded job");
            int index = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
            spec.work.stream()
                    .ifPresent(input -> machine.recordTo(
                            new BatchRecorder<>(index, workers, restored, input.codec(), output)::record));
        }
        state = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>(STATE, BytePrimitiveArraySerializer.INSTANCE));
        if (restored) {
            Fatal.ifBadInput(() -> restore(context));
        }
    }

    private void restore(StateInitializationContext context) throws Exception {
        // Under a damaged name, the state would look like none, and the input would be learned again.
        if (!context.getOperatorStateStore().getRegisteredStateNames().equals(Set.of(STATE))) {
            throw Seal.damaged("A worker's state");
        }
        List<byte[]> snapshots = new ArrayList<>();
        requireNonNull(state).get().forEach(stored -> snapshots.add(Seal.open("A worker's state", stored)));
        if (spec.stored != null) {
            try {
                for (StatePartitionStreamProvider examples : context.getRawOperatorStateInputs()) {
                    spec.stored.restore(examples.getStream(), workers);
                }
            } catch (BadInputException e) {
                Parallelism.requirePlanned(getRuntimeContext(), spec.plannedWorkers, "a stored stream");
                throw e;
            }
        }
        machine.restore(snapshots);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        if (spec.stored != null) {
            spec.stored.snapshot(context.getRawOperatorStateOutput(), workers);
        }
    }

    @Override
    public void open() {
        // Again, for settings that were made after the loop was added to the job.
        Fatal.ifBadInput(() -> JobRequirements.check(task.getJobConfiguration()));
        link.open();
        drive(machine::start);
        scheduleTick();
        if (spec.publishing != null && !spec.publishing.slotMates.isEmpty()) {
            watchSlotMates(spec.publishing);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure of the callback fails the task.
    private void watchSlotMates(PublishSettings publishing) {
        awaitsSlotMates = false;
        for (String role : publishing.slotMates) {
            Optional<SlotMates.Mate> mate = SlotMates.beside(getRuntimeContext(), spec.loop, role);
            mate.ifPresent(found -> Parallelism.requireAsWorkers(spec.loop, role, found.parallelism, workers));
            awaitsSlotMates |= publishing.awaited.contains(role)
                    && mate.filter(found -> found.inputEnded).isEmpty();
        }
        releaseIfFinished();
        ProcessingTimeService time = getProcessingTimeService();
        time.registerTimer(time.getCurrentProcessingTime() + LOOK_MILLIS, now -> watchSlotMates(publishing));
    }

    /** Runs in the thread of the tail, or of a server. */
    private void post(ToWorker message) {
        Feedback.post(mailbox, !streaming, () -> drive(() -> receive(message)));
    }

    private void receive(ToWorker message) {
        for (ToWorker part : message.parts()) {
            meters.onReceive(part, machine.pendingExamples());
            machine.receive(part);
        }
    }

    private void transmit(ToServer message, int shard) {
        link.send(shard, message, (sent, target) -> output.collect(new StreamRecord<>(new Addressed<>(target, sent))));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure of the callback fails the task.
    private void scheduleTick() {
        if (spec.work.tickMillis() > 0 && !stopped) {
            ProcessingTimeService time = getProcessingTimeService();
            // Not at a fixed rate: after a pause, a burst of ticks would look like a long time without input.
            time.registerTimer(time.getCurrentProcessingTime() + spec.work.tickMillis(), now -> {
                drive(machine::tick);
                scheduleTick();
            });
        }
    }

    private void drive(ThrowingRunnable<RuntimeException> event) {
        if (!stopped && !storing) {
            Fatal.ifBadInput(event);
            if (outbox != null) {
                outbox.endTurn();
            }
            watermarks.release();
            releaseIfFinished();
        }
    }

    private void releaseIfFinished() {
        if (keepAliveToken != null && machine.isFinished() && !awaitsSlotMates) {
            KeepAliveSource.release(keepAliveToken);
        }
    }

    @Override
    @SuppressWarnings({"rawtypes", "unchecked"}) // Flink's signatures.
    public List<Input> getInputs() {
        Input<String> keepAlive = new AbstractInput<>(this, KEEP_ALIVE) {
            @Override
            public void processElement(StreamRecord<String> token) {
                KeepAliveSource.requireOneForEach(token.getValue(), spec.loop, workers);
                keepAliveToken = token.getValue();
                releaseIfFinished();
            }

            @Override
            public void processWatermark(Watermark onlyTheFinal) {
                watermarks.onLoopEnding();
            }
        };
        StoredStream<I> stored = spec.stored;
        if (stored != null) {
            return List.of(keepAlive, new AbstractInput<I, Addressed<ToServer>>(this, EXAMPLES) {
                @Override
                public void processElement(StreamRecord<I> example) throws Exception {
                    stored.add(example.getValue());
                }

                /** Every epoch goes through the examples again, so time ends only with the loop. */
                @Override
                public void processWatermark(Watermark ignored) {}

                @Override
                public void processWatermarkStatus(WatermarkStatus ignored) {}
            });
        }
        return streaming ? List.of(keepAlive, examples()) : List.of(keepAlive);
    }

    @SuppressWarnings("unchecked") // Inherited from AbstractInput.
    private Input<I> examples() {
        // With object reuse on, an upstream operator may change an example that is still pending here.
        UnaryOperator<I> own = getExecutionConfig().isObjectReuseEnabled()
                        && spec.work.stream().orElseThrow().codec() instanceof SerializerCodec<I> codec
                ? codec.serializer()::copy
                : UnaryOperator.identity();
        return new AbstractInput<>(this, EXAMPLES) {
            @Override
            public void processElement(StreamRecord<I> example) throws InterruptedException {
                watermarks.onExample();
                drive(() -> machine.offer(
                        own.apply(example.getValue()),
                        example.hasTimestamp() ? example.getTimestamp() : Participant.NO_TIME));
                // Waiting here is the back pressure. Replies and ticks go on arriving through the mailbox.
                while (!stopped && !machine.wantsInput()) {
                    mailbox.yield();
                }
            }

            @Override
            public void processWatermark(Watermark mark) {
                drive(() -> watermarks.onWatermark(mark));
            }

            @Override
            public void processWatermarkStatus(WatermarkStatus status) {
                drive(() -> watermarks.onStatus(status));
            }
        };
    }

    @Override
    public void endInput(int input) {
        if (input == EXAMPLES) {
            storing = false;
            drive(streaming ? machine::endInput : machine::start);
        }
    }

    @Override
    public void finish() throws InterruptedException {
        // A stop with drain ends the keep-alive input early. It ends every worker's stream too, and no new
        // checkpoint starts, so waiting is safe. A dataset or a program just stops where it is.
        // The other way here is a restore after training had ended, when the keep-alive input no longer runs at all.
        boolean endedBefore = restored && keepAliveToken == null;
        while (streaming && !endedBefore && !machine.isFinished()) {
            mailbox.yield();
        }
        watermarks.finish();
        stopped = true;
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) {
        drive(() -> machine.beforeBarrier(checkpoint));
    }

    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpoint, long time, CheckpointOptions options, CheckpointStreamFactory streams) throws Exception {
        Fatal.ifBadInput(() -> requireNonNull(state).update(List.of(Seal.around(machine.snapshot()))));
        stopped |= options.getCheckpointType() instanceof SavepointType savepoint && savepoint.isSynchronous();
        drive(machine::afterBarrier);
        return super.snapshotState(checkpoint, time, options, streams);
    }

    @Override
    public void close() throws Exception {
        link.close();
        machine.close();
        super.close();
    }

    private final class Host implements Participant.Host<O> {
        private final TypeSerializer<O> outputs =
                spec.outputs.getTypeInfo().createSerializer(getExecutionConfig().getSerializerConfig());

        @Override
        public void send(int shard, ToServer message) {
            message.parts().forEach(meters::onSend);
            if (outbox == null) {
                transmit(message, shard);
            } else {
                outbox.add(shard, message);
            }
        }

        @Override
        public void emit(O value) {
            output.collect(spec.outputs, new StreamRecord<>(value));
        }

        @Override
        public void emit(O value, long time) {
            output.collect(
                    spec.outputs,
                    time == Participant.NO_TIME ? new StreamRecord<>(value) : new StreamRecord<>(value, time));
        }

        @Override
        public O copyOf(O value) {
            return outputs.copy(value);
        }

        @Override
        public void abortCheckpoint(long checkpoint) {
            meters.declinedCheckpoints.inc();
            LOG.warn(
                    "Declined checkpoint {}: its barrier is more than {} examples behind. Turn on buffer debloating, or raise the alignment limit.",
                    checkpoint,
                    spec.work.stream().orElseThrow().alignmentLimit());
            try {
                task.abortCheckpointOnBarrier(
                        checkpoint,
                        new CheckpointException(CheckpointFailureReason.CHECKPOINT_DECLINED_ON_CANCELLATION_BARRIER));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
