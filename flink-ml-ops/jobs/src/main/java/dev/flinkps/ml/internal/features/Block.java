package dev.flinkps.ml.internal.features;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import it.unimi.dsi.fastutil.HashCommon;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Bytes on their way from one operator to the next. Where those are entries, the number is that of their shard. */
record Block(int number, byte[] bytes) {
    /** Checkpoints depend on it, since a shard is a key of Flink's. */
    static final int SHARDS = 128;

    static final TypeInformation<Block> TYPE = CodecTypes.of(Block.class, new BlockCodec());

    static int shardOf(long key) {
        return (int) HashCommon.murmurHash3(key) & (SHARDS - 1);
    }

    private record BlockCodec() implements Codec<Block> {
        @Override
        public void write(Block block, DataOutput out) throws IOException {
            out.writeInt(block.number);
            out.writeInt(block.bytes.length);
            out.write(block.bytes);
        }

        @Override
        public Block read(DataInput in, int version) throws IOException {
            Block block = new Block(in.readInt(), new byte[in.readInt()]);
            in.readFully(block.bytes);
            return block;
        }
    }
}
