package dev.flinkps.ml.labels;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * What formats 1 and 2 stored for one id. Their savepoints name the codec.
 *
 * @param impression null before it has come, and after its window
 * @param time that of the impression, if one has come
 * @param label null before one has come, and after the window
 * @param tallied whether the {@link Tally} has the impression, which it lacks for those of format 1
 */
record Waiting(
        Known.Stage stage,
        @Nullable SparseExample impression,
        long time,
        @Nullable Label label,
        long labelTime,
        boolean tallied) {
    static final TypeInformation<Waiting> TYPE = CodecTypes.of(Waiting.class, new WaitingCodec());

    Known known() {
        long features = impression == null ? 0 : Known.featuresOf(impression);
        return new Known(stage, time, features, label, labelTime, tallied, Long.MIN_VALUE);
    }

    @SuppressWarnings("EnumOrdinal") // The enum says that checkpoints store its ordinals.
    private record WaitingCodec() implements Codec<Waiting> {
        @Override
        public void write(Waiting waiting, DataOutput out) throws IOException {
            out.writeByte(waiting.stage.ordinal());
            out.writeLong(waiting.time);
            out.writeByte(waiting.impression == null ? 0 : SparseExample.CODEC.version());
            if (waiting.impression != null) {
                SparseExample.CODEC.write(waiting.impression, out);
            }
            out.writeByte(waiting.label == null ? 0 : Label.CODEC.version());
            if (waiting.label != null) {
                Label.CODEC.write(waiting.label, out);
                out.writeLong(waiting.labelTime);
            }
            out.writeBoolean(waiting.tallied);
        }

        @Override
        public Waiting read(DataInput in, int version) throws IOException {
            Known.Stage stage = Known.Stage.ALL.get(in.readByte());
            long time = in.readLong();
            int ofImpression = in.readByte();
            SparseExample impression = ofImpression == 0 ? null : SparseExample.CODEC.read(in, ofImpression);
            int ofLabel = in.readByte();
            Label label = ofLabel == 0 ? null : Label.CODEC.read(in, ofLabel);
            return new Waiting(
                    stage,
                    impression,
                    time,
                    label,
                    label == null ? 0 : in.readLong(),
                    version >= 2 && in.readBoolean());
        }

        @Override
        public int version() {
            return 2;
        }
    }
}
