package dev.flinkps.ml.labels;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.ByteSerializer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the join's clock. Flink's own would go on without an input that is idle, and so make a negative of every impression. */
final class JoinOperator extends AbstractStreamOperator<SparseExample>
        implements TwoInputStreamOperator<SparseExample, Label, SparseExample>,
                Triggerable<String, Byte>,
                IdMatcher.Effects {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(JoinOperator.class);

    static final OutputTag<DeadLetter> DEAD_LETTERS =
            new OutputTag<>("dead letters of the join", TypeInformation.of(DeadLetter.class));

    private static final List<IdMatcher.Alarm> ALARMS = List.of(IdMatcher.Alarm.values());
    private static final long TICK_MILLIS = 1000;
    private static final long SILENCE_TO_LOG_MILLIS = 60_000;

    /** A backlog's timers fire in turns with the input, so that checkpoints get through. */
    private static final long FIRING_NANOS = 100_000_000;

    private static final long PAUSE_MILLIS = 10;

    private final String name;
    private final JoinRules rules;
    private final boolean labelsEnd;
    private transient @Nullable JoinProgress progress;
    private transient @Nullable ListState<long[]> progressState;
    private transient @Nullable InternalTimerService<Byte> timers;
    private transient @Nullable IdMatcher matcher;
    private long emitted = Long.MIN_VALUE;
    private long labelsMovedAt;
    private boolean paused;
    private boolean silenceLogged;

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
        JoinProgress restored = new JoinProgress();
        stored.get()
                .forEach(each ->
                        restored.restore(each, getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0));
        restored.show(name, getRuntimeContext());
        progress = restored;
        progressState = stored;
        matcher = new IdMatcher(
                rules,
                restored,
                context.getKeyedStateStore().getState(new ValueStateDescriptor<>("waiting", Waiting.TYPE)),
                this);
    }

    @Override
    public void open() {
        timers = getInternalTimerService("alarms", ByteSerializer.INSTANCE, this);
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
    }

    @Override
    public void processElement2(StreamRecord<Label> record) throws IOException {
        requireNonNull(matcher).addLabel(record.getValue(), timeOf(record));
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
        long until = System.nanoTime() + FIRING_NANOS;
        if (!paused && !fire(() -> System.nanoTime() - until > 0)) {
            paused = true;
            var unused = getProcessingTimeService().registerTimer(now() + PAUSE_MILLIS, time -> {
                paused = false;
                advance();
            });
        }
    }

    /** Says whether all timers that are due have fired. */
    private boolean fire(BooleanSupplier pauses) throws Exception {
        Watermark mark = new Watermark(requireNonNull(progress).clock);
        boolean done = getTimeServiceManager().orElseThrow().tryAdvanceWatermark(mark, pauses::getAsBoolean);
        if (done && mark.getTimestamp() > emitted) {
            emitted = mark.getTimestamp();
            output.emitWatermark(mark);
        }
        return done;
    }

    @Override
    public void finish() throws Exception {
        fire(() -> false);
    }

    @Override
    public void onEventTime(InternalTimer<String, Byte> timer) throws IOException {
        requireNonNull(matcher).onTimer(ALARMS.get(timer.getNamespace()), timer.getTimestamp());
    }

    @Override
    public void onProcessingTime(InternalTimer<String, Byte> timer) {
        throw new IllegalStateException("The join sets timers only in event time");
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // The enum says that checkpoints store its ordinals.
    public void setTimer(IdMatcher.Alarm alarm, long time) {
        requireNonNull(timers).registerEventTimeTimer((byte) alarm.ordinal(), time);
    }

    @Override
    public void emit(SparseExample example, long time) {
        // An impression that was late must not be so again for the operators that follow.
        output.collect(new StreamRecord<>(example, Math.max(time, JoinRules.plus(emitted, 1))));
    }

    @Override
    public void reject(DeadLetter letter) {
        output.collect(DEAD_LETTERS, new StreamRecord<>(letter));
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        requireNonNull(progressState)
                .update(List.<long[]>of(requireNonNull(progress).stored()));
    }
}
