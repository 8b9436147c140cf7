package dev.flinkps.flink.internal.publish;

import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.gate.Examiner;
import dev.flinkps.internal.publish.gate.GateRows;
import dev.flinkps.publish.Gate;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Drives an {@link Examiner}. It emits a part of each version before the next barrier, so a checkpoint covers both or neither. */
public final class JudgeOperator extends AbstractStreamOperator<Addressed<byte[]>>
        implements OneInputStreamOperator<Addressed<byte[]>, Addressed<byte[]>> {
    private static final long serialVersionUID = 1L;

    private final Gate gate;
    private final GateRows rows;
    private transient @Nullable Examiner examiner;

    public JudgeOperator(Gate gate, GateRows rows) {
        this.gate = gate;
        this.rows = rows;
    }

    @Override
    public void open() {
        examiner = new Examiner(gate, rows);
    }

    @Override
    public void processElement(StreamRecord<Addressed<byte[]>> record) {
        if (Chunk.isChunk(record.getValue().message())) {
            requireNonNull(examiner).add(new Chunk(record.getValue().message()));
        } else {
            requireNonNull(examiner)
                    .add(VersionRouter.partOf(record.getValue()))
                    .ifPresent(own -> output.collect(new StreamRecord<>(VersionRouter.encode(own))));
        }
    }
}
