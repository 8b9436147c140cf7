package dev.flinkps.ml.internal.features;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.queue.Room;
import dev.flinkps.ml.internal.queue.Turns;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Drives a {@link Stage} by its watermarks, and passes each on once all that was due has left. */
abstract class StageOperator<S extends Stage, O> extends AbstractStreamOperator<O> {
    private static final long serialVersionUID = 1L;
    private static final long TICK_MILLIS = 250;

    private transient @Nullable S stage;
    private transient @Nullable Turns turns;
    private boolean hasFinished;

    /** All that was due up to this time has left. */
    long done = Long.MIN_VALUE;

    final void drive(S restored) {
        stage = restored;
    }

    final S stage() {
        return requireNonNull(stage);
    }

    final Room room() {
        return Room.of(getRuntimeContext().getTaskInfo());
    }

    final Consumer<Block> toSide(OutputTag<Block> side) {
        return block -> output.collect(side, new StreamRecord<>(block));
    }

    @Override
    public void open() throws Exception {
        turns = new Turns(this, stage()::step, this::goOn);
        var unused =
                getProcessingTimeService().scheduleWithFixedDelay(time -> stage().tick(done), TICK_MILLIS, TICK_MILLIS);
    }

    @Override
    public void processWatermark(Watermark mark) throws IOException {
        stage().advanceTo(mark.getTimestamp());
        pass(requireNonNull(turns).work() ? stage().clock : done);
    }

    /** The operators that follow must wait for this one, even while all feeds are idle. */
    @Override
    public void processWatermarkStatus(WatermarkStatus ignored) {}

    /**
     * In a long backlog, what follows may start on the part that has left. It stays one turn behind, so that it knows how the input ends before
     * it comes to the last events.
     */
    private void goOn() throws IOException {
        long before = stage().reached;
        if (!hasFinished) {
            pass(
                    requireNonNull(turns).work()
                            ? stage().clock
                            : Math.max(done, before == Long.MIN_VALUE ? before : before - 1));
        }
    }

    private void pass(long time) throws IOException {
        if (time > done) {
            stage().flush();
            done = time;
            emit(time);
        }
    }

    void emit(long time) {
        output.emitWatermark(new Watermark(time));
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
        if (!hasFinished) {
            stage().flush();
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        stage().save();
    }

    @Override
    public void finish() throws Exception {
        requireNonNull(turns).finish();
        stage().flush();
        pass(stage().clock);
        hasFinished = true;
    }
}
