package dev.flinkps.flink.internal;

import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.metric.Metrics;
import java.util.List;

/**
 * What travels between a data partition and the owner of one block of the model, which is a shard.
 *
 * @param rows for the weights and then the bias: keys alone to work out the routing, and later values alone
 * @param metrics with a gradient for block 0
 * @param headToken by which an owner finds the head in its slot. Only the messages that work out the routing have one
 */
public record JoinBlock(
        Kind kind,
        int partition,
        int block,
        long iteration,
        List<RowBatch> rows,
        int examples,
        Metrics metrics,
        String headToken) {
    public enum Kind {
        /** A partition loads its data when it has this from every head. The block is the head's number. */
        START,
        /** From a partition: the keys that it uses. To one, in a full broadcast: all keys of the block. */
        KEYS,
        WEIGHTS,
        GRADIENT,
        /** From an owner to the head in its slot. */
        END
    }

    public JoinBlock(Kind kind, int partition, int block, long iteration, List<RowBatch> rows) {
        this(kind, partition, block, iteration, rows, 0, Metrics.NONE, "");
    }

    public static JoinBlock routing(Kind kind, int partition, int block, List<RowBatch> keys, String headToken) {
        return new JoinBlock(kind, partition, block, 0, keys, 0, Metrics.NONE, headToken);
    }

    public long bytes() {
        return rows.stream()
                .mapToLong(
                        table -> (long) table.keys().length * Long.BYTES + (long) table.values().length * Float.BYTES)
                .sum();
    }

    void write(WireWriter out) {
        out.text(kind.name())
                .number(partition)
                .number(block)
                .number(iteration)
                .list(rows, table -> table.write(out))
                .number(examples)
                .metrics(metrics)
                .text(headToken);
    }

    static JoinBlock read(WireReader in) {
        return new JoinBlock(
                Kind.valueOf(in.text()),
                in.integer(),
                in.integer(),
                in.number(),
                in.list(() -> RowBatch.read(in)),
                in.integer(),
                in.metrics(),
                in.text());
    }
}
