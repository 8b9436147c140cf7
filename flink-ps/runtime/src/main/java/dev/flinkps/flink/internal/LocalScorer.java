package dev.flinkps.flink.internal;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.Scorer;
import java.util.Optional;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Scores with the versions of a loop in the same job. The first version may need a checkpoint, which waiting here would
 * hold up, so early inputs wait in state. The second input, the commits, keeps the operator alive for them.
 */
final class LocalScorer<I, P> extends AbstractStreamOperator<Tuple2<Long, P>>
        implements TwoInputStreamOperator<I, Addressed<byte[]>, Tuple2<Long, P>> {
    private static final long serialVersionUID = 1L;
    private static final int MOST_WAITING = 1_000_000;
    private static final int LOOK_MILLIS = 20;

    private final String loop;
    private final Scorer<I, P> scorer;
    private final TypeSerializer<I> serializer;
    private transient @Nullable SharedAssembler versions;
    private transient @Nullable ListState<I> waiting;
    private transient int waitingCount;
    private transient boolean committed;

    LocalScorer(String loop, Scorer<I, P> scorer, TypeSerializer<I> serializer) {
        this.loop = loop;
        this.scorer = scorer;
        this.serializer = serializer;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        waiting = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("waiting", serializer));
        waiting.get().forEach(input -> waitingCount++);
        versions = new SharedAssembler(getRuntimeContext(), loop);
        versions.showIn(getMetricGroup());
    }

    private Optional<ModelVersion> current() {
        return requireNonNull(versions).get().current();
    }

    @Override
    public void processElement1(StreamRecord<I> input) throws Exception {
        Optional<ModelVersion> version = current();
        if (version.isPresent()) {
            scoreWaiting(version.get());
            output.collect(input.replace(score(input.getValue(), version.get())));
        } else if (++waitingCount <= MOST_WAITING) {
            requireNonNull(waiting).add(serializer.copy(input.getValue()));
        } else {
            throw new IllegalStateException(
                    "More than " + MOST_WAITING
                            + " inputs wait for a first version. Publish and checkpoint more often, or score in a job of its own.");
        }
    }

    private Tuple2<Long, P> score(I input, ModelVersion version) {
        return Tuple2.of(version.number(), scorer.score(input, version));
    }

    private void scoreWaiting(ModelVersion version) throws Exception {
        if (waitingCount > 0) {
            for (I input : requireNonNull(waiting).get()) {
                output.collect(new StreamRecord<>(score(input, version)));
            }
            waiting.clear();
            waitingCount = 0;
        }
    }

    @Override
    public void processElement2(StreamRecord<Addressed<byte[]>> commit) throws Exception {
        boolean first = !committed;
        committed |= !Commit.decode(commit.getValue().message()).heldBack();
        if (first && committed) {
            lookUntilThere();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure of the callback fails the task.
    private void lookUntilThere() throws Exception {
        if (current().isPresent()) {
            scoreWaiting(current().orElseThrow());
        } else {
            getProcessingTimeService()
                    .registerTimer(
                            getProcessingTimeService().getCurrentProcessingTime() + LOOK_MILLIS,
                            now -> lookUntilThere());
        }
    }

    @Override
    public void finish() throws Exception {
        if (waitingCount > 0 && !committed && current().isEmpty()) {
            throw new SuppressRestartsException(new BadInputException(
                    waitingCount + " inputs cannot be scored: training ended with no version that passed its gate."));
        }
        if (waitingCount > 0) {
            scoreWaiting(requireNonNull(versions).await());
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
