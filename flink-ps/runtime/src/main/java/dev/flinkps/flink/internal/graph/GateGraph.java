package dev.flinkps.flink.internal.graph;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.flink.internal.WireType;
import dev.flinkps.flink.internal.job.LoopSettings;
import dev.flinkps.flink.internal.publish.Destination;
import dev.flinkps.flink.internal.publish.JudgeOperator;
import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Head;
import dev.flinkps.internal.publish.gate.Examiner;
import dev.flinkps.internal.publish.gate.GateRows;
import dev.flinkps.internal.publish.gate.Referee;
import dev.flinkps.publish.Gate;
import dev.flinkps.publish.ModelVersion;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Lays out the operators that judge a loop's versions, and finds what the first of them is to be compared with. */
final class GateGraph {
    final Referee referee;
    /** The judge's part of each version, for all who commit. */
    final DataStream<Addressed<byte[]>> parts;

    private final Gate gate;
    private final GateRows rows;

    GateGraph(Gate gate, DataStream<Addressed<byte[]>> byServer, LoopSettings loop) {
        this.gate = gate;
        rows = new GateRows(gate.judge());
        referee = new Referee(gate);
        DataStream<Addressed<byte[]>> thinned = LoopGraph.named(
                        byServer.flatMap(thinning(rows), WireType.BYTES), loop, "gate-rows", loop.servers)
                .disableChaining()
                .setBufferTimeout(0);
        parts = LoopGraph.named(
                        thinned.transform("judge", WireType.BYTES, new JudgeOperator(gate, rows)), loop, "judge", 1)
                .setMaxParallelism(1)
                .disableChaining()
                .setBufferTimeout(0);
    }

    /** Drops the rows that a judge does not need, at the servers' parallelism, so that the whole model never passes through one task. */
    private static FlatMapFunction<Addressed<byte[]>, Addressed<byte[]>> thinning(GateRows rows) {
        return (record, out) -> {
            if (record.target() >= 0) {
                out.collect(
                        Chunk.isChunk(record.message())
                                ? new Addressed<>(
                                        record.target(),
                                        rows.thin(new Chunk(record.message())).bytes())
                                : record);
            }
        };
    }

    /** Readers of a destination must not get worse than they had, even from a new run, an old savepoint or a gate with other data. */
    void recall(Destination destination, Head head) {
        if (head.best().isOn(referee.best().data())) {
            referee.recall(head.best());
        } else if (!head.run().isEmpty()) {
            Assembler<ModelVersion> served = new Assembler<>(Assembler.NEWEST, Access::viewOf, rows::thin);
            destination.readInto(served);
            if (served.current().isEmpty() && served.problems() > 0) {
                throw new BadInputException(
                        "The gate cannot compare new versions with the one that " + destination
                                + " serves, since that cannot be read. Publish to another place, or once without the gate's data.");
            }
            served.current().map(new Examiner(gate, rows)::baselineOf).ifPresent(referee::recall);
        }
    }
}
