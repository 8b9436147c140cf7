package dev.flinkps.ml.labels;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.queue.Entry;
import dev.flinkps.ml.internal.queue.Room;
import dev.flinkps.ml.internal.queue.Turns;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.ByteSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the join's clock. Flink's own would go on without an input that is idle, and so make a negative of every impression. */
final class JoinOperator extends AbstractStreamOperator<ClosedBlock>
        implements TwoInputStreamOperator<SparseExample, Label, ClosedBlock>, IdMatcher.Effects {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(JoinOperator.class);

    static final OutputTag<DeadLetter> DEAD_LETTERS =
            new OutputTag<>("dead letters of the join", TypeInformation.of(DeadLetter.class));

    static final OutputTag<TallyReport> REPORTS = new OutputTag<>("tallies of the join", TallyReport.TYPE);

    private static final int BLOCK_BYTES = 16 << 10;
    private static final long TICK_MILLIS = 1000;
    private static final long SILENCE_TO_LOG_MILLIS = 60_000;
    private static final int MOST_SLICES_IN_A_REPORT = 10_000;

    private final String name;
    private final JoinRules rules;
    private final boolean labelsEnd;
    private transient @Nullable JoinProgress progress;
    private transient @Nullable ListState<long[]> progressState;
    private transient @Nullable ListState<long[]> setbackState;
    private transient @Nullable DataOutputSerializer block;
    private transient @Nullable IdMatcher matcher;
    private transient @Nullable Tally tally;
    private transient @Nullable Turns turns;
    private String blockKey = "";
    private long reported = Long.MIN_VALUE;
    private long emitted = Long.MIN_VALUE;
    private long labelsMovedAt;
    private boolean silenceLogged;
    private boolean finished;

    JoinOperator(String name, JoinRules rules, boolean labelsEnd) {
        this.name = name;
        this.rules = rules;
        this.labelsEnd = labelsEnd;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        ListState<long[]> stored = context.getOperatorStateStore()
                .getUnionListState(new ListStateDescriptor<>("progress v1", TypeInformation.of(long[].class)));
        ListState<Long> window =
                context.getOperatorStateStore().getUnionListState(new ListStateDescriptor<>("window", Types.LONG));
        for (long earlier : window.get()) {
            if (earlier != rules.window()) {
                throw new SuppressRestartsException(
                        new BadInputException("The checkpoint's impressions wait in a window of "
                                + TimeUtils.formatWithHighestUnit(Duration.ofMillis(earlier))
                                + ", which cannot change. Warm-start a new run for another."));
            }
        }
        window.update(List.of(rules.window()));
        setbackState = context.getOperatorStateStore()
                .getUnionListState(new ListStateDescriptor<>("setbacks", TypeInformation.of(long[].class)));
        JoinProgress restored = new JoinProgress();
        TaskInfo task = getRuntimeContext().getTaskInfo();
        restored.restore(
                stored.get(), setbackState.get(), task.getIndexOfThisSubtask() == 0, System.currentTimeMillis());
        restored.show(name, getRuntimeContext());
        progress = restored;
        progressState = stored;
        tally = new Tally(rules);
        // This operator has counted positives only in a savepoint without a tally. They show that the feeds belong
        // together.
        tally.clicks = restored.counts.get(JoinCount.POSITIVES);
        KeyedPages ids = new KeyedPages(this, "ids");
        blockKey = ids.ownKey();
        matcher = new IdMatcher(rules, restored, tally, ids, new KeyedPages(this, "due"), Room.of(task), this);
    }

    @Override
    public void open() throws Exception {
        IdMatcher heir = requireNonNull(matcher);
        ValueState<Waiting> earlier =
                getKeyedStateStore().getState(new ValueStateDescriptor<>("waiting", Waiting.TYPE));
        PerIdState.handOver(
                this, getTimeServiceManager().orElseThrow(), "alarms", ByteSerializer.INSTANCE, (id, timer) -> {
                    Waiting waiting = earlier.value();
                    if (waiting != null) {
                        earlier.clear();
                        heir.adopt(id, waiting);
                    }
                });
        block = new DataOutputSerializer(2 * BLOCK_BYTES);
        turns = new Turns(this, heir::step, this::advance);
        labelsMovedAt = now();
        var unused = getProcessingTimeService().scheduleWithFixedDelay(time -> tick(), TICK_MILLIS, TICK_MILLIS);
    }

    private long now() {
        return getProcessingTimeService().getCurrentProcessingTime();
    }

    @Override
    public void processElement1(StreamRecord<SparseExample> record) throws IOException {
        if (record.getValue().id().isEmpty()) {
            throw new SuppressRestartsException(
                    new BadInputException("An impression needs an id. Give it one with SparseExample.withId."));
        }
        requireNonNull(matcher).addImpression(record.getValue(), timeOf(record));
        reportIfLarge();
    }

    @Override
    public void processElement2(StreamRecord<Label> record) throws IOException {
        requireNonNull(matcher).addLabel(record.getValue(), timeOf(record));
        reportIfLarge();
    }

    private static long timeOf(StreamRecord<?> record) {
        if (!record.hasTimestamp() || record.getTimestamp() == Long.MIN_VALUE) {
            throw new SuppressRestartsException(new BadInputException(
                    "Impressions and labels need timestamps. Assign them with a WatermarkStrategy."));
        }
        return record.getTimestamp();
    }

    @Override
    public void processWatermark1(Watermark mark) throws Exception {
        JoinProgress times = requireNonNull(progress);
        times.impressions = Math.max(times.impressions, mark.getTimestamp());
        advance();
    }

    @Override
    public void processWatermark2(Watermark mark) throws Exception {
        JoinProgress times = requireNonNull(progress);
        if (mark.getTimestamp() > times.labels) {
            times.labels = mark.getTimestamp();
            labelsMovedAt = now();
            silenceLogged = false;
            advance();
        }
    }

    private void tick() throws Exception {
        JoinProgress times = requireNonNull(progress);
        // Bounded labels are not silent. They are yet to be read.
        if (times.impressions <= times.labels || labelsEnd) {
            labelsMovedAt = now();
        }
        long silence = now() - labelsMovedAt;
        times.showSilence(silence);
        if (silence >= SILENCE_TO_LOG_MILLIS && !silenceLogged) {
            silenceLogged = true;
            LOG.warn("Impressions are waiting, since the time of the labels has stood still for {} s.", silence / 1000);
        }
        if (silence >= rules.longestWait() && times.impressions < Long.MAX_VALUE) {
            times.clock = Math.max(times.clock, times.impressions - rules.longestWait());
        }
        advance();
    }

    private void advance() throws Exception {
        JoinProgress times = requireNonNull(progress);
        if (times.impressions > Long.MIN_VALUE) {
            times.clock = Math.max(times.clock, Math.min(times.labels, rules.endOfWindow(times.impressions)));
        }
        if (times.clock > reported) {
            report();
        }
        boolean done = requireNonNull(turns).work();
        sendBlock();
        if (done) {
            passWatermark();
        }
    }

    private void passWatermark() {
        if (requireNonNull(progress).clock > emitted) {
            emitted = progress.clock;
            output.emitWatermark(new Watermark(emitted));
        }
    }

    private void reportIfLarge() {
        if (requireNonNull(tally).slices.size() >= MOST_SLICES_IN_A_REPORT) {
            report();
        }
    }

    private void report() {
        JoinProgress times = requireNonNull(progress);
        reported = times.clock;
        int subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
        output.collect(
                REPORTS,
                new StreamRecord<>(new TallyReport(
                        subtask,
                        times.clock,
                        times.impressions,
                        times.labels,
                        requireNonNull(tally).take())));
    }

    /** The counts go ahead of the barrier, so the checkpoint has them in the operator that follows. */
    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) {
        if (!finished) {
            report();
            sendBlock();
        }
    }

    @Override
    public void finish() throws Exception {
        report();
        finished = true;
        requireNonNull(turns).finish();
        sendBlock();
        passWatermark();
    }

    @Override
    public void emit(Entry impression, float label, long seenUntil) throws IOException {
        PackedImpression.close(impression, label, seenUntil, requireNonNull(block));
        if (block.length() >= BLOCK_BYTES) {
            sendBlock();
        }
    }

    private void sendBlock() {
        if (requireNonNull(block).length() > 0) {
            output.collect(new StreamRecord<>(new ClosedBlock(blockKey, block.getCopyOfBuffer())));
            block.clear();
        }
    }

    @Override
    public void reject(DeadLetter letter) {
        output.collect(DEAD_LETTERS, new StreamRecord<>(letter));
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        requireNonNull(matcher).save();
        requireNonNull(setbackState)
                .update(List.<long[]>of(requireNonNull(progress).storedSetbacks()));
        requireNonNull(progressState)
                .update(List.<long[]>of(requireNonNull(progress).stored()));
    }
}
