package dev.flinkps.ml.labels;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * Impressions whose windows have ended, on their way to the {@link GapFilter}.
 *
 * @param key the same for all blocks of a subtask, so that they stay in order and in their slot
 * @param entries {@link PackedImpression}s, one after the other
 */
record ClosedBlock(String key, byte[] entries) {
    static final TypeInformation<ClosedBlock> TYPE =
            CodecTypes.ofLink(CodecTypes.of(ClosedBlock.class, new BlockCodec()), BlockCodec::new);

    private record BlockCodec() implements Codec<ClosedBlock> {
        @Override
        public void write(ClosedBlock block, DataOutput out) throws IOException {
            out.writeUTF(block.key);
            out.writeInt(block.entries.length);
            out.write(block.entries);
        }

        @Override
        public ClosedBlock read(DataInput in, int version) throws IOException {
            String key = in.readUTF();
            byte[] entries = new byte[in.readInt()];
            in.readFully(entries);
            return new ClosedBlock(key, entries);
        }
    }
}
