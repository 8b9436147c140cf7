package dev.flinkps.internal.store;

import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.internal.wire.Seal;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.nio.BufferUnderflowException;
import java.util.Arrays;

/**
 * Checkpoints rows as blocks of many, which costs a small part of a store's write for each. A row in a later block
 * replaces one in an earlier block, or in the store's own rows.
 */
final class RowLog {
    private static final int BLOCK_BYTES = 1 << 20;
    /** What a block costs beyond its rows, so that many small ones also lead to a rewrite. */
    private static final int BLOCK_OVERHEAD_ROWS = 16;

    private final RowStore store;
    private final int stride;
    private final Int2IntOpenHashMap blocksOfShard = new Int2IntOpenHashMap();
    private long cost;

    RowLog(RowStore store, int stride) {
        this.store = store;
        this.stride = stride;
    }

    static byte[] encode(RowBatch rows) {
        WireWriter out = new WireWriter();
        rows.write(out);
        return out.fixedInt(Seal.checksumOf(out.array(), 0, out.size())).toBytes();
    }

    /** A block of release 0.1 ends without a checksum. */
    static RowBatch decode(byte[] block) {
        WireReader in = new WireReader(block);
        try {
            RowBatch rows = RowBatch.read(in);
            if (!in.hasMore() || in.fixedInt() == Seal.checksumOf(block, 0, block.length - Integer.BYTES)) {
                return rows;
            }
        } catch (BufferUnderflowException e) {
            throw Seal.damaged("A block of rows");
        }
        throw Seal.damaged("A block of rows");
    }

    /** Visits a restored shard's rows, oldest first. */
    void replay(int shard, RowVisitor visitor) {
        for (byte[] block = store.readBlock(shard, 0);
                block != null;
                block = store.readBlock(shard, blocksOfShard.get(shard))) {
            RowBatch rows = decode(block);
            count(shard, rows.keys().length);
            for (int row = 0; row < rows.keys().length; row++) {
                visitor.visit(rows.keys()[row], Arrays.copyOfRange(rows.values(), row * stride, (row + 1) * stride));
            }
        }
    }

    void append(int shard, RowArray rows, IntArrayList places) {
        int rowsPerBlock = (int) Math.max(1, BLOCK_BYTES / rows.bytesPerRow());
        for (int from = 0; from < places.size(); from += rowsPerBlock) {
            long[] keys = new long[Math.min(rowsPerBlock, places.size() - from)];
            float[] cells = new float[keys.length * stride];
            for (int i = 0; i < keys.length; i++) {
                keys[i] = rows.key(places.getInt(from + i));
                rows.read(places.getInt(from + i), stride, cells, i * stride);
            }
            store.writeBlock(shard, blocksOfShard.get(shard), encode(new RowBatch(keys, cells)));
            count(shard, keys.length);
        }
    }

    private void count(int shard, int rows) {
        blocksOfShard.addTo(shard, 1);
        cost += rows + BLOCK_OVERHEAD_ROWS;
    }

    /** Whether most of the log is outdated, for a model of so many rows. */
    boolean isWorthRewriting(int rows) {
        return cost > 2 * (rows + (long) BLOCK_OVERHEAD_ROWS * blocksOfShard.size());
    }

    void clear() {
        blocksOfShard.keySet().forEach(store::clearBlocks);
        blocksOfShard.clear();
        cost = 0;
    }
}
