package dev.flinkps.flink.internal.score;

import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.flink.internal.feedback.SlotMates;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Hands chunks and commits to its process's assembler, in a task of its own so that no reader waits for that. */
public final class VersionReceiver extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<Addressed<byte[]>, Void> {
    private static final long serialVersionUID = 1L;

    private final String loop;
    private transient @Nullable SharedAssembler versions;
    private transient SlotMates.@Nullable Mate mate;

    public VersionReceiver(String loop) {
        this.loop = loop;
    }

    @Override
    public void open() {
        versions = new SharedAssembler(getRuntimeContext(), loop);
        mate = SlotMates.join(getRuntimeContext(), loop, "receiver");
    }

    @Override
    public void processElement(StreamRecord<Addressed<byte[]>> record) {
        requireNonNull(versions).get().accept(record.getValue().message());
    }

    @Override
    public void close() throws Exception {
        if (versions != null) {
            versions.close();
        }
        if (mate != null) {
            mate.close();
        }
        super.close();
    }
}
