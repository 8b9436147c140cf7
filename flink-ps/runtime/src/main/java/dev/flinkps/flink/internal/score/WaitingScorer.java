package dev.flinkps.flink.internal.score;

import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.internal.task.Fatal;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.Scorer;
import java.util.Optional;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamElement;
import org.apache.flink.streaming.runtime.streamrecord.StreamElementSerializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Scores with its process's current version. Waiting for a first one would hold checkpoints up, so early inputs wait in state, with
 * their timestamps, and the watermark waits behind them.
 */
abstract class WaitingScorer<I, P> extends AbstractStreamOperator<Tuple2<Long, P>> {
    private static final long serialVersionUID = 1L;
    private static final int LOOK_MILLIS = 20;

    private final Scorer<I, P> scorer;
    private final TypeSerializer<I> serializer;
    private transient @Nullable SharedAssembler versions;
    private transient @Nullable ListState<StreamElement> waiting;
    private transient @Nullable Watermark heldBack;
    private transient int waitingCount;

    WaitingScorer(Scorer<I, P> scorer, TypeSerializer<I> serializer) {
        this.scorer = scorer;
        this.serializer = serializer;
    }

    abstract SharedAssembler share();

    /** Called for an input that finds no version, with the number of those that already wait. It may fail, or block. */
    abstract void beforeWaiting(int others) throws InterruptedException;

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        waiting = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("waiting records", new StreamElementSerializer<>(serializer)));
        // Release 0.1 kept them without timestamps.
        ListState<I> plain =
                context.getOperatorStateStore().getListState(new ListStateDescriptor<>("waiting", serializer));
        for (I input : plain.get()) {
            waiting.add(new StreamRecord<>(input));
        }
        plain.clear();
        waiting.get().forEach(input -> waitingCount++);
    }

    @Override
    public void open() throws Exception {
        Fatal.ifBadInput(() -> versions = share());
        versions().showIn(getMetricGroup());
        lookLater();
    }

    final SharedAssembler versions() {
        return requireNonNull(versions);
    }

    final int waitingCount() {
        return waitingCount;
    }

    final void take(StreamRecord<I> input) throws Exception {
        if (versions().get().current().isEmpty()) {
            beforeWaiting(waitingCount);
        }
        Optional<ModelVersion> version = versions().get().current();
        if (version.isPresent()) {
            scoreWaiting(version.get());
            score(input, version.get());
        } else {
            requireNonNull(waiting).add(input.copy(serializer.copy(input.getValue())));
            waitingCount++;
        }
    }

    private void score(StreamRecord<I> input, ModelVersion version) {
        output.collect(input.replace(Tuple2.of(version.number(), scorer.score(input.getValue(), version))));
    }

    private void scoreWaiting(ModelVersion version) throws Exception {
        if (waitingCount == 0) {
            return;
        }
        for (StreamElement element : requireNonNull(waiting).get()) {
            StreamRecord<I> input = element.asRecord();
            score(input.copy(input.getValue()), version);
        }
        waiting.clear();
        waitingCount = 0;
        if (heldBack != null) {
            super.processWatermark(heldBack);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure of the callback fails the task.
    private void lookLater() {
        getProcessingTimeService()
                .registerTimer(getProcessingTimeService().getCurrentProcessingTime() + LOOK_MILLIS, now -> look());
    }

    private void look() throws Exception {
        Optional<ModelVersion> version = versions().get().current();
        if (version.isPresent()) {
            scoreWaiting(version.get());
        } else {
            Fatal.ifBadInput(versions().get()::checkPinned);
            lookLater();
        }
    }

    @Override
    public void processWatermark(Watermark mark) throws Exception {
        if (waitingCount > 0) {
            heldBack = mark;
        } else {
            super.processWatermark(mark);
        }
    }

    @Override
    public void finish() throws Exception {
        if (waitingCount > 0) {
            scoreWaiting(versions().await());
        }
    }

    @Override
    public void close() throws Exception {
        if (versions != null) {
            versions.close();
        }
        super.close();
    }
}
