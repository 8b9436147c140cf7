package dev.flinkps.ml.data;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.jspecify.annotations.Nullable;

/** Follows the source of an {@link EventFeed}. It sends dead letters aside, and turns the source's signals into watermarks. */
final class FeedClock<T> extends AbstractStreamOperator<T> implements OneInputStreamOperator<Arrival, T> {
    private static final long serialVersionUID = 1L;
    private static final int RECORDS_FOR_A_WATERMARK = 1024;
    private static final long TICK_MILLIS = 200;

    /** When the times of files move the watermark. A topic's source has watermarks of its own. */
    enum Pace {
        NEVER,
        WHEN_CAUGHT_UP,
        WHILE_READING
    }

    private final Class<T> type;
    private final Pace pace;
    private final HashSet<String> columns;
    private final long outOfOrderMillis;
    private final boolean failsOnBadLines;
    private final boolean followsThePresent;
    private final long idleAfterSeamMillis;
    private transient @Nullable SteadyWatermarks times;
    private transient @Nullable ListState<Long> reached;
    private transient @Nullable InputCounts counts;
    /** Until this time the feed does not count as idle. Readers that have run out of files are quiet, but will have records of the topic. */
    private long awakeUntil;

    private boolean isIdle;
    private long records;
    private long ofPartitions = Long.MIN_VALUE;
    private long emitted = Long.MIN_VALUE;

    /** @param idleAfterSeamMillis 0 for a feed without a backfill */
    FeedClock(
            Class<T> type,
            Pace pace,
            long outOfOrderMillis,
            boolean failsOnBadLines,
            boolean followsThePresent,
            long idleAfterSeamMillis,
            Set<String> columns) {
        this.columns = new HashSet<>(columns);
        this.idleAfterSeamMillis = idleAfterSeamMillis;
        awakeUntil = idleAfterSeamMillis > 0 ? Long.MAX_VALUE : 0;
        this.followsThePresent = followsThePresent;
        this.type = type;
        this.pace = pace;
        this.outOfOrderMillis = outOfOrderMillis;
        this.failsOnBadLines = failsOnBadLines;
    }

    static BadInputException refusal(DeadLetter letter, String remedy) {
        // The reason for a whole file is a sentence that names it.
        return new BadInputException(
                letter.reason().endsWith(".")
                        ? letter.reason()
                        : letter.origin() + ": " + letter.reason() + "." + remedy);
    }

    /** The feed's time is kept, so that wrong dates are recognized even if they are the first records after a restore. */
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        reached = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("time", Types.LONG));
        times = new SteadyWatermarks(outOfOrderMillis, System::currentTimeMillis);
        reached.get().forEach(times::expectNear);
        counts = new InputCounts(context.getOperatorStateStore(), getRuntimeContext(), columns);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        requireNonNull(counts).save();
        requireNonNull(reached)
                .update(requireNonNull(times).lastTime().stream().boxed().toList());
    }

    @Override
    public void open() {
        var unused = getProcessingTimeService().scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS);
    }

    private void tick(long now) throws Exception {
        if (awakeUntil > 0 && now > awakeUntil) {
            awakeUntil = 0;
            processWatermarkStatus(isIdle ? WatermarkStatus.IDLE : WatermarkStatus.ACTIVE);
        }
        followPartitions();
    }

    @Override
    public void processWatermarkStatus(WatermarkStatus status) throws Exception {
        isIdle = status.isIdle();
        if (awakeUntil == 0) {
            super.processWatermarkStatus(status);
        }
    }

    @Override
    public void processElement(StreamRecord<Arrival> record) {
        Arrival arrival = record.getValue();
        SteadyWatermarks clock = requireNonNull(times);
        DeadLetter letter = arrival.deadLetter();
        requireNonNull(counts).add(arrival);
        if (arrival.isEvent()) {
            output.collect(new StreamRecord<>(
                    type.cast(
                            arrival.example() != null
                                    ? arrival.example()
                                    : arrival.label() != null ? arrival.label() : arrival.entry()),
                    arrival.time()));
            clock.add(arrival);
            if (pace == Pace.WHILE_READING && ++records % RECORDS_FOR_A_WATERMARK == 0) {
                emit(clock.current());
            }
        } else if (letter != null && failsOnBadLines) {
            throw new SuppressRestartsException(
                    refusal(letter, " Call `skippingBadLines()` to count and skip such lines."));
        } else if (letter != null) {
            output.collect(ArrivalSorter.DEAD_LETTERS, new StreamRecord<>(letter));
        } else if (arrival.equals(Arrival.END)) {
            emit(Long.MAX_VALUE);
        } else if (arrival.isSeam()) {
            awakeUntil = getProcessingTimeService().getCurrentProcessingTime() + idleAfterSeamMillis;
            clock.expectNear(arrival.time());
            emit(arrival.time() - outOfOrderMillis - 1);
        } else if (pace != Pace.NEVER && arrival.equals(Arrival.CAUGHT_UP)) {
            clock.trustLast();
            emit(clock.current());
        }
    }

    /** Flink's final watermark is left out. A drained job sends it too, and would cut every open window short. */
    @Override
    public void processWatermark(Watermark mark) {
        if (mark.getTimestamp() < Long.MAX_VALUE) {
            ofPartitions = mark.getTimestamp();
            followPartitions();
        }
    }

    /** A partition knows only its own records since the job started, which may all have wrong dates. */
    private void followPartitions() {
        if (ofPartitions > emitted) {
            SteadyWatermarks own = requireNonNull(times);
            emit(Math.min(
                    ofPartitions, Math.max(own.furthest(), followsThePresent ? own.whileQuiet() : Long.MIN_VALUE)));
        }
    }

    private void emit(long time) {
        if (time > emitted) {
            emitted = time;
            output.emitWatermark(new Watermark(time));
        }
    }
}
