package dev.flinkps.ml.learn;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import dev.flinkps.ml.internal.training.ColumnCounts;
import dev.flinkps.ml.internal.training.ScoreCollector;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** A batch's examples, as they were scored just before they were learned. With several heads, its figures are the first {@link #head}'s. Immutable. */
@TypeInfo(ScoredBatch.FlinkType.class)
public final class ScoredBatch {
    private static final int PREDICTION = 0;
    private static final int LABEL = 1;
    private static final int MARGIN = 2;
    private static final int LOSS = 3;
    private static final int HIT = 4;
    private static final int FIELDS = 5;

    private final List<String> ids;
    private final float[] fields;

    /** By name, in their order. None unless there are several. */
    private final Map<String, float[]> heads;

    private final ColumnCounts columns;

    private ScoredBatch(List<String> ids, float[] fields, Map<String, float[]> heads, ColumnCounts columns) {
        this.columns = columns;
        this.heads = heads;
        this.ids = ids;
        this.fields = fields;
    }

    /** Gathers scores, as of a worker of your own. */
    public static final class Builder implements ScoreCollector<ScoredBatch>, Serializable {
        private static final long serialVersionUID = 1L;

        private final ArrayList<String> ids = new ArrayList<>();
        private final FloatArrayList fields = new FloatArrayList();
        private final LinkedHashMap<String, Builder> heads = new LinkedHashMap<>();

        private transient @Nullable ColumnCounts columns;

        /** For the library's own worker. */
        @Override
        public void setColumns(ColumnCounts counts) {
            columns = counts;
        }

        /** Gathers the scores of one of several heads. Each must get the same examples, and the first is this builder itself. */
        @Override
        public Builder head(String name) {
            Builder next = heads.isEmpty() ? this : new Builder();
            return heads.computeIfAbsent(name, unused -> next);
        }

        /** The accessors of {@link ScoredBatch} say what the values mean. */
        @Override
        public void add(String id, double prediction, float label, double margin, double loss, float hit) {
            ids.add(id);
            fields.addElements(
                    fields.size(), new float[] {(float) prediction, label, (float) margin, (float) loss, hit});
        }

        /** Leaves the id out. */
        public void add(ScoredBatch batch, int example) {
            fields.addElements(fields.size(), batch.fields, example * FIELDS, FIELDS);
        }

        public int size() {
            return fields.size() / FIELDS;
        }

        @Override
        public ScoredBatch build() {
            Map<String, float[]> byHead = new LinkedHashMap<>();
            heads.forEach((name, head) -> byHead.put(name, head.fields.toFloatArray()));
            return new ScoredBatch(
                    List.copyOf(ids), fields.toFloatArray(), byHead, columns == null ? ColumnCounts.NONE : columns);
        }

        public void clear() {
            heads.clear();
            columns = null;
            ids.clear();
            fields.clear();
        }
    }

    public int size() {
        return fields.length / FIELDS;
    }

    /** The names of several heads, and otherwise none. */
    public List<String> heads() {
        return List.copyOf(heads.keySet());
    }

    /** The same examples with the figures of one of the {@link #heads}. */
    public ScoredBatch head(String name) {
        float[] own = heads.get(name);
        if (own == null) {
            throw new BadInputException("The scores have no head \"" + name + "\", only " + heads() + ".");
        }
        return new ScoredBatch(ids, own, Map.of(), ColumnCounts.NONE);
    }

    /** Empty for an example that has none. */
    public String id(int example) {
        return ids.isEmpty() ? "" : ids.get(example);
    }

    /** What the {@link ModelKind} predicts: a probability, a value or a class. */
    public float prediction(int example) {
        return fields[example * FIELDS + PREDICTION];
    }

    /** NaN for an example that has none. */
    public float label(int example) {
        return fields[example * FIELDS + LABEL];
    }

    /** The logit of a probability, or the margin of a passive-aggressive classifier. NaN unless labels are 1 and 0. */
    public float margin(int example) {
        return fields[example * FIELDS + MARGIN];
    }

    /** The loss that the {@link ModelKind} names, without the example's weight. NaN for an example without a label. */
    public float loss(int example) {
        return fields[example * FIELDS + LOSS];
    }

    /** 1 if the class is right, and 0 if not. NaN for a regression, and for an example without a label. */
    public float hit(int example) {
        return fields[example * FIELDS + HIT];
    }

    /** A smaller batch, for a task that needs only the numbers. */
    public ScoredBatch withoutIds() {
        return new ScoredBatch(List.of(), fields, heads, ColumnCounts.NONE);
    }

    private record BatchCodec() implements Codec<ScoredBatch> {
        @Override
        public void write(ScoredBatch batch, DataOutput out) throws IOException {
            Codec.floats().write(batch.fields, out);
            out.writeInt(batch.ids.size());
            for (String id : batch.ids) {
                out.writeUTF(id);
            }
            out.writeInt(batch.heads.size());
            for (Map.Entry<String, float[]> head : batch.heads.entrySet()) {
                out.writeUTF(head.getKey());
                Codec.floats().write(head.getValue(), out);
            }
        }

        /** Version 1 has no heads. */
        @Override
        public int version() {
            return 2;
        }

        @Override
        public ScoredBatch read(DataInput in, int version) throws IOException {
            float[] fields = Codec.floats().read(in, 1);
            List<String> ids = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                ids.add(in.readUTF());
            }
            Map<String, float[]> heads = new LinkedHashMap<>();
            for (int left = version < 2 ? 0 : in.readInt(); left > 0; left--) {
                heads.put(in.readUTF(), Codec.floats().read(in, 1));
            }
            return new ScoredBatch(ids, fields, heads, ColumnCounts.NONE);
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

    /** For the library's own jobs: those of the examples' columns, which only some batches have. */
    public ColumnCounts columns() {
        return columns;
    }
}
