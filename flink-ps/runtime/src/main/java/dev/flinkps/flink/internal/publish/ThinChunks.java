package dev.flinkps.flink.internal.publish;

import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.gate.GateRows;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;

/** Drops the rows that a judge does not need, at the servers' parallelism, so that the whole model never passes through one task. */
public final class ThinChunks implements FlatMapFunction<Addressed<byte[]>, Addressed<byte[]>> {
    private static final long serialVersionUID = 1L;

    private final GateRows rows;

    public ThinChunks(GateRows rows) {
        this.rows = rows;
    }

    @Override
    public void flatMap(Addressed<byte[]> record, Collector<Addressed<byte[]>> out) {
        if (record.target() >= 0) {
            out.collect(
                    Chunk.isChunk(record.message())
                            ? new Addressed<>(
                                    record.target(),
                                    rows.thin(new Chunk(record.message())).bytes())
                            : record);
        }
    }
}
