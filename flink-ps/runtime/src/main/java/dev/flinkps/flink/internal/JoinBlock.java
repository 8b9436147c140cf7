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
 */
record JoinBlock(
        Kind kind, int partition, int block, long iteration, List<RowBatch> rows, int examples, Metrics metrics) {
    enum Kind {
        /** A partition loads its data when it has this from every head. The block is the head's number, and the iteration its token. */
        START,
        /** From a partition: the keys that it uses, with the token of the owner's head. To one, in a full broadcast: all keys of the block. */
        KEYS,
        WEIGHTS,
        GRADIENT,
        /** From an owner to the head in its slot. */
        END
    }

    static final WireType<JoinBlock> TYPE =
            new WireType<>("JoinBlock", JoinBlock.class, JoinBlock::write, JoinBlock::read);

    JoinBlock(Kind kind, int partition, int block, long iteration, List<RowBatch> rows) {
        this(kind, partition, block, iteration, rows, 0, Metrics.NONE);
    }

    long bytes() {
        return rows.stream()
                .mapToLong(
                        table -> (long) table.keys().length * Long.BYTES + (long) table.values().length * Float.BYTES)
                .sum();
    }

    private void write(WireWriter out) {
        out.text(kind.name())
                .number(partition)
                .number(block)
                .number(iteration)
                .list(rows, table -> table.write(out))
                .number(examples)
                .metrics(metrics);
    }

    private static JoinBlock read(WireReader in) {
        return new JoinBlock(
                Kind.valueOf(in.text()),
                in.integer(),
                in.integer(),
                in.number(),
                in.list(() -> RowBatch.read(in)),
                in.integer(),
                in.metrics());
    }
}
