package dev.flinkps.ml.linear;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** A batch's examples, as they were scored just before they were learned. Immutable. */
@TypeInfo(ScoredBatch.FlinkType.class)
public final class ScoredBatch {
    private final String[] ids;
    private final float[] margins;
    private final float[] labels;

    ScoredBatch(String[] ids, float[] margins, float[] labels) {
        this.ids = ids;
        this.margins = margins;
        this.labels = labels;
    }

    public int size() {
        return margins.length;
    }

    /** Empty for an example that has none. */
    public String id(int example) {
        return ids.length == 0 ? "" : ids[example];
    }

    /** The log odds of label 1. */
    public float margin(int example) {
        return margins[example];
    }

    /** The probability of label 1. */
    public float probability(int example) {
        return (float) LogLoss.probability(margins[example]);
    }

    /** NaN for an example that has none. */
    public float label(int example) {
        return labels[example];
    }

    ScoredBatch withoutIds() {
        return new ScoredBatch(new String[0], margins, labels);
    }

    private record BatchCodec() implements Codec<ScoredBatch> {
        @Override
        public void write(ScoredBatch batch, DataOutput out) throws IOException {
            ByteBuffer numbers = ByteBuffer.allocate(2 * Float.BYTES * batch.size());
            numbers.asFloatBuffer().put(batch.margins).put(batch.labels);
            out.writeInt(batch.size());
            out.write(numbers.array());
            out.writeInt(batch.ids.length);
            for (String id : batch.ids) {
                out.writeUTF(id);
            }
        }

        @Override
        public ScoredBatch read(DataInput in, int version) throws IOException {
            float[] margins = new float[in.readInt()];
            float[] labels = new float[margins.length];
            byte[] numbers = new byte[2 * Float.BYTES * margins.length];
            in.readFully(numbers);
            ByteBuffer.wrap(numbers).asFloatBuffer().get(margins).get(labels);
            String[] ids = new String[in.readInt()];
            for (int i = 0; i < ids.length; i++) {
                ids[i] = in.readUTF();
            }
            return new ScoredBatch(ids, margins, labels);
        }
    }

    /** Flink finds it by the annotation. */
    public static final class FlinkType extends TypeInfoFactory<ScoredBatch> {
        public FlinkType() {}

        @Override
        public TypeInformation<ScoredBatch> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return CodecTypes.of(ScoredBatch.class, new BatchCodec());
        }
    }
}
