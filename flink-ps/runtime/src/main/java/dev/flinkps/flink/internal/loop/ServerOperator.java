package dev.flinkps.flink.internal.loop;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.flink.internal.SavedParts;
import dev.flinkps.flink.internal.TraceChunk;
import dev.flinkps.flink.internal.WireType;
import dev.flinkps.flink.internal.feedback.WorkerLink;
import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.files.ForgottenWatch;
import dev.flinkps.flink.internal.job.LoopSettings;
import dev.flinkps.flink.internal.job.PublishSettings;
import dev.flinkps.flink.internal.publish.VersionRouter;
import dev.flinkps.flink.internal.save.ModelFiles;
import dev.flinkps.flink.internal.score.SharedAssembler;
import dev.flinkps.flink.internal.state.OwnedShards;
import dev.flinkps.flink.internal.task.Fatal;
import dev.flinkps.flink.internal.task.Parallelism;
import dev.flinkps.internal.model.WarmStart;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.server.ServerMachine;
import dev.flinkps.internal.server.cut.Publisher;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.trace.TraceLog;
import dev.flinkps.internal.wire.Seal;
import dev.flinkps.metric.Epoch;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Drives a {@link ServerMachine} over keyed state, in which each key group is one shard. */
public final class ServerOperator extends AbstractStreamOperator<Addressed<ToWorker>>
        implements OneInputStreamOperator<Addressed<ToServer>, Addressed<ToWorker>> {
    private static final long serialVersionUID = 1L;

    public static final OutputTag<Epoch> EPOCHS = new OutputTag<>("epochs", WireType.EPOCH);
    public static final OutputTag<SavedParts> SAVED = new OutputTag<>("saved", WireType.SAVED_PARTS);

    public static final OutputTag<TraceChunk> TRACE = new OutputTag<>("trace", WireType.TRACE_CHUNK);

    private static final int TICKS_PER_VERSION = 10;

    /** Set while the job is built, if anybody reads the final model's rows. */
    public @Nullable RowOutput<?> rowOutput;

    private final String loop;
    private final ServerPlan plan;
    private final long cacheBytes;
    private final ModelFiles files;
    private final boolean recording;
    private final boolean resetsSlots;
    private final TreeMap<String, float[]> shifts;
    private final int plannedServers;
    private final @Nullable PublishSettings publishing;
    private transient @Nullable Running running;

    public ServerOperator(
            LoopSettings settings, ServerPlan plan, ModelFiles files, @Nullable PublishSettings publishing) {
        this.plan = plan;
        this.files = files;
        this.publishing = publishing;
        loop = settings.name;
        cacheBytes = settings.cacheBytes;
        recording = settings.trace != null;
        resetsSlots = settings.resetsSlots;
        shifts = new TreeMap<>(settings.shifts);
        plannedServers = settings.servers;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        if (recording) {
            Parallelism.requirePlanned(getRuntimeContext(), plannedServers, "a recorded job");
        }
        Running server = new Running(context.getKeyedStateStore(), context.isRestored());
        running = server;
        Fatal.ifBadInput(context.isRestored() ? server::restore : server::warmStart);
        Fatal.ifBadInput(() -> server.forgotten =
                new ForgottenWatch(Stream.of(files.output(), publishing == null ? null : publishing.directory)
                        .filter(Objects::nonNull)
                        .toList()));
        server.forgetIfAsked();
        server.owned.shift(server.tables, shifts, context.isRestored() && !server.restoredWithoutRows);
        server.run = server.owned.settleRun(files.run(), context.isRestored(), server.shardState);
        server.meters = new ServerMeters(getMetricGroup(), server.tables, server.machine);
        if (publishing != null && !server.restoredWithoutRows) {
            server.router = new VersionRouter(
                    publishing, server.tables.server(), output, new SharedAssembler(getRuntimeContext(), loop));
            server.machine.publishTo(new Publisher.Setup(
                    publishing.rule,
                    new SecureRandom().nextLong(),
                    publishing.usedNumbers,
                    !publishing.program,
                    server.router));
            if (publishing.rule.millis() > 0 && server.firstShard == 0) {
                scheduleTick(Math.max(5, publishing.rule.millis() / TICKS_PER_VERSION));
            }
        }
    }

    /** Tells those who commit for which run, so that they can refuse at once a place that is another's. */
    @Override
    public void open() {
        Running server = requireNonNull(running);
        if (server.run != null && files.output() != null) {
            output.collect(SAVED, new StreamRecord<>(SavedParts.opening(server.run)));
        }
        if (server.run != null && server.router != null) {
            server.router.announceRun(server.run);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure of the callback fails the task.
    private void scheduleTick(long millis) {
        getProcessingTimeService()
                .registerTimer(getProcessingTimeService().getCurrentProcessingTime() + millis, now -> {
                    if (!requireNonNull(running).inputEnded) {
                        running.machine.tick(millis);
                        scheduleTick(millis);
                    }
                });
    }

    @Override
    public void close() throws Exception {
        if (running != null && running.router != null) {
            running.router.close();
        }
        if (running != null && running.forgotten != null) {
            running.forgotten.close();
        }
        super.close();
    }

    @Override
    public void processElement(StreamRecord<Addressed<ToServer>> record) {
        Fatal.ifBadInput(() -> requireNonNull(running).receive(record.getValue().message()));
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) {
        requireNonNull(running).trace.flush();
    }

    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpoint, long time, CheckpointOptions options, CheckpointStreamFactory streams) throws Exception {
        requireNonNull(running).store(options.getCheckpointType().isSavepoint());
        return super.snapshotState(checkpoint, time, options, streams);
    }

    @Override
    public void finish() {
        requireNonNull(running).inputEnded = true;
        // After a drain, Flink drops whatever is emitted later, even before the savepoint's barrier.
        running.trace.flush();
    }

    private final class Running implements ServerMachine.Host {
        private final OwnedShards owned;
        private final int firstShard;
        private final int endShard;
        private final ValueState<byte[]> shardState;
        private final ValueState<Boolean> rowsLeftOut;
        private final ValueState<Boolean> rowsEmittedState;
        private boolean rowsEmitted;
        private final ServerTables tables;
        private final ServerMachine machine;
        private final TraceLog trace;

        private final Map<Integer, WorkerLink.FastPull> fastPulls = new HashMap<>();
        /** While a worker's bundle is being taken apart, the receipts for its stores wait here to go with the answer to its fetch. */
        private final List<ToWorker> held = new ArrayList<>();

        private int bundling = -1;
        private @Nullable ServerMeters meters;
        private @Nullable VersionRouter router;
        private @Nullable ForgottenWatch forgotten;
        private long lastMessageMillis = System.nanoTime() / 1_000_000;
        /** Known to server 0 alone. */
        private @Nullable String run;

        private boolean saved;
        private boolean inputEnded;
        private boolean restoredWithoutRows;

        Running(KeyedStateStore state, boolean isRestored) {
            owned = new OwnedShards(ServerOperator.this, state, loop);
            firstShard = owned.first();
            endShard = owned.end();
            shardState = state.getState(new ValueStateDescriptor<>("shard", BytePrimitiveArraySerializer.INSTANCE));
            rowsLeftOut = state.getState(new ValueStateDescriptor<>("rows left out", BooleanSerializer.INSTANCE));
            rowsEmittedState = state.getState(new ValueStateDescriptor<>("rows emitted", BooleanSerializer.INSTANCE));
            tables = owned.tables(plan, cacheBytes);
            machine = new ServerMachine(plan, tables, this);
            trace = new TraceLog(
                    tables.server(),
                    events -> output.collect(
                            TRACE,
                            new StreamRecord<>(new TraceChunk(
                                    machine.workers(), tables.sharding().servers(), isRestored, events))));
            if (recording) {
                machine.recordTo(trace);
            }
        }

        void warmStart() throws IOException {
            WarmStart start = files.warmStart();
            if (start != null) {
                machine.startAt(start.load(FlinkFolder.of(start.location()), tables));
            }
        }

        void restore() throws IOException {
            List<byte[]> shards = new ArrayList<>();
            for (int shard = firstShard; shard < endShard; shard++) {
                owned.select(shard);
                // Flink drops the state of a subtask that has ended, which happens only after the model is saved.
                Optional.ofNullable(shardState.value())
                        .ifPresent(stored -> shards.add(Seal.open("A shard's state", stored)));
                restoredWithoutRows |= Boolean.TRUE.equals(rowsLeftOut.value());
                rowsEmitted |= Boolean.TRUE.equals(rowsEmittedState.value());
            }
            machine.restore(shards, resetsSlots);
            owned.reportRestored(machine.progress());
        }

        void forgetIfAsked() {
            ForgottenWatch watch = requireNonNull(forgotten);
            if (watch.hasNews()) {
                tables.all()
                        .forEach(
                                table -> table.forget(watch.keysOf(table.shape().name())));
            }
        }

        void receive(ToServer message) {
            if (message instanceof ToServer.Introduce introduce) {
                WorkerLink.connect(introduce.token(), firstShard)
                        .ifPresentOrElse(
                                link -> fastPulls.put(message.worker(), link),
                                () -> send(message.worker(), new ToWorker.Address(introduce.token())));
                if (router != null) {
                    router.onWorker(message.worker(), introduce.process());
                }
            } else if (message instanceof ToServer.Bundle bundle) {
                receiveAll(bundle);
            } else if (message instanceof ToServer.StandIn) {
                handle(requireNonNull(fastPulls.get(message.worker())).pulls().remove());
            } else {
                handle(message);
            }
        }

        private void receiveAll(ToServer.Bundle bundle) {
            bundling = bundle.worker();
            bundle.messages().forEach(this::receive);
            bundling = -1;
            deliverHeld(bundle.worker());
        }

        private void deliverHeld(int worker) {
            if (!held.isEmpty()) {
                deliver(worker, held.size() == 1 ? held.get(0) : new ToWorker.Bundle(List.copyOf(held)));
                held.clear();
            }
        }

        private void handle(ToServer message) {
            if (restoredWithoutRows && message instanceof ToServer.Pull) {
                throw new BadInputException(
                        "This checkpoint was taken after training had ended, and leaves the rows to the saved model. Warm-start from that model.");
            }
            forgetIfAsked();
            rowsEmitted &= !(message instanceof ToServer.Push);
            long nanos = System.nanoTime();
            requireNonNull(meters).onReceive(message, nanos);
            machine.passTime(nanos / 1_000_000 - lastMessageMillis, message);
            lastMessageMillis = nanos / 1_000_000;
            machine.receive(message);
            if (firstShard == 0
                    && !(message instanceof ToServer.Pull
                            || message instanceof ToServer.Fetch
                            || message instanceof ToServer.Store)) {
                owned.report(machine.progress());
            }
        }

        void store(boolean savepoint) throws IOException {
            // The checkpoint that Flink takes as the job ends is deleted moments later, and the model has the rows.
            boolean withoutRows = restoredWithoutRows || (saved && inputEnded && !savepoint);
            if (!withoutRows) {
                forgetIfAsked();
                tables.flush();
            }
            List<byte[]> shards = machine.snapshot();
            for (int shard = firstShard; shard < endShard; shard++) {
                owned.select(shard);
                shardState.update(Seal.around(shards.get(shard - firstShard)));
                rowsLeftOut.update(withoutRows ? true : null);
                rowsEmittedState.update(rowsEmitted ? true : null);
            }
        }

        @Override
        public void send(int worker, ToWorker message) {
            requireNonNull(meters).onSend(worker, message);
            if (worker != bundling) {
                deliver(worker, message);
                return;
            }
            held.add(message);
            if (!(message instanceof ToWorker.Stored)) {
                deliverHeld(worker);
            }
        }

        private void deliver(int worker, ToWorker message) {
            WorkerLink.FastPull link = fastPulls.get(worker);
            if (link == null) {
                output.collect(new StreamRecord<>(new Addressed<>(worker, message)));
            } else {
                link.mailbox().accept(message);
            }
        }

        @Override
        public void onEpoch(Epoch epoch) {
            output.collect(EPOCHS, new StreamRecord<>(epoch));
        }

        @Override
        public void onFinished() {
            // A restore from just before the end of the job comes here again.
            RowOutput<?> rows = rowOutput;
            if (rows != null && !rowsEmitted) {
                rowsEmitted = true;
                tables.all().forEach(table -> rows.emit(table, output));
            }
            if (router != null && firstShard == 0) {
                router.announceEnd();
            }
            String directory = files.output();
            if (directory != null && !restoredWithoutRows) {
                saved = true;
                output.collect(
                        SAVED,
                        new StreamRecord<>(ModelFiles.writeParts(
                                directory,
                                Objects.requireNonNullElse(run, files.run().proposed()),
                                tables,
                                machine.progress())));
            }
        }
    }
}
