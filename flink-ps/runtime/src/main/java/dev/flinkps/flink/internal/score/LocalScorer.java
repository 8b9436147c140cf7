package dev.flinkps.flink.internal.score;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.flink.internal.feedback.SlotMates;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.publish.Scorer;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Scores with the versions of a loop in the same job. The second input, the commits, keeps the operator alive for them. */
public final class LocalScorer<I, P> extends WaitingScorer<I, P>
        implements TwoInputStreamOperator<I, Addressed<byte[]>, Tuple2<Long, P>>, BoundedMultiInput {
    private static final long serialVersionUID = 1L;
    private static final int MOST_WAITING = 1_000_000;

    private final String loop;
    private final String role;
    private transient SlotMates.@Nullable Mate mate;
    private transient boolean committed;

    public LocalScorer(String loop, String role, Scorer<I, P> scorer, TypeSerializer<I> serializer) {
        super(scorer, serializer);
        this.loop = loop;
        this.role = role;
    }

    @Override
    public void open() throws Exception {
        super.open();
        mate = SlotMates.join(getRuntimeContext(), loop, role);
    }

    @Override
    SharedAssembler share() {
        return new SharedAssembler(getRuntimeContext(), loop);
    }

    /** Blocking would keep away the checkpoint that the first version needs. */
    @Override
    void beforeWaiting(int others) {
        if (others >= MOST_WAITING) {
            throw new IllegalStateException(
                    "More than " + MOST_WAITING
                            + " inputs wait for a first version. Publish and checkpoint more often, or score in a job of its own.");
        }
    }

    @Override
    public void processElement1(StreamRecord<I> input) throws Exception {
        take(input);
    }

    @Override
    public void processElement2(StreamRecord<Addressed<byte[]>> commit) {
        committed |= !Commit.decode(commit.getValue().message()).heldBack();
    }

    @Override
    public void endInput(int input) {
        if (input == 1) {
            requireNonNull(mate).inputEnded = true;
        }
    }

    @Override
    public void finish() throws Exception {
        if (waitingCount() > 0 && !committed && versions().get().current().isEmpty()) {
            throw new SuppressRestartsException(new BadInputException(
                    waitingCount() + " inputs cannot be scored: training ended with no version that passed its gate."));
        }
        super.finish();
    }

    @Override
    public void close() throws Exception {
        if (mate != null) {
            mate.close();
        }
        super.close();
    }
}
