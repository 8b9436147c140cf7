package dev.flinkps.ml.data;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import dev.flinkps.ml.internal.cells.CodedRow;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** A label and sparse features. It takes over the arrays that it is given: do not change them afterwards. */
@TypeInfo(SparseExample.FlinkType.class)
public final class SparseExample {
    /** Stores examples in checkpoints. */
    public static final Codec<SparseExample> CODEC = new ExampleCodec();

    private static final int[] NO_FIELDS = {};

    private static final float[] NO_HEADS = {};

    private final float label;

    /** By head. Empty for an example with a single label. */
    private float[] labels = NO_HEADS;

    /** As a table's reader gives the features. Null if they came written out. */
    private final @Nullable CodedRow coded;

    /** Coded features are written out when they are first asked for. Threads that race to do so get equal ones. */
    private @Nullable FlatRow flat;

    private final String id;
    private final float weight;
    private final boolean heldOut;

    /** For people to read. Neither is stored, and neither counts in {@link #equals}. */
    private List<String> names = List.of();

    private List<String> cells = List.of();

    /** The label is NaN for an example that has none. */
    public SparseExample(float label, long[] keys, float[] values) {
        this(label, keys, values, NO_FIELDS);
    }

    /** With the {@link #field} of each feature. */
    public SparseExample(float label, long[] keys, float[] values, int[] fields) {
        this(label, null, new FlatRow(keys, values, fields), "", 1, false);
    }

    private SparseExample(
            float label, @Nullable CodedRow coded, @Nullable FlatRow flat, String id, float weight, boolean heldOut) {
        this.label = label;
        this.coded = coded;
        this.flat = flat;
        this.id = id;
        this.weight = weight;
        this.heldOut = heldOut;
    }

    /** For the library's own readers. */
    public static SparseExample of(ParsedRecord record) {
        SparseExample example =
                new SparseExample(record.label, record.coded, record.flat, record.id, record.weight, false);
        example.labels = record.labels;
        example.names = record.names;
        example.cells = record.cells;
        return example;
    }

    /** For the library's own models, as {@link #flat} is. Null unless a table's reader has made the example. */
    public @Nullable CodedRow coded() {
        return coded;
    }

    /** For the library's own models. The result is internal, and may change with any release. */
    public FlatRow flat() {
        FlatRow known = flat;
        if (known == null) {
            known = requireNonNull(coded).flatten();
            flat = known;
        }
        return known;
    }

    /** The same example, holding nothing of its reader. */
    public SparseExample writtenOut() {
        SparseExample copy = new SparseExample(label, null, flat(), id, weight, heldOut);
        copy.labels = labels;
        copy.names = names;
        copy.cells = cells;
        return copy;
    }

    /** The same example under an id of up to 20,000 characters, which its prediction carries. */
    public SparseExample withId(String id) {
        if (id.length() > 20_000) {
            throw new BadInputException("an id has " + id.length() + " characters, and may have 20000");
        }
        return copy(label, id, weight, heldOut);
    }

    /** The same example, counting this often in training. The default is 1. */
    public SparseExample withWeight(float weight) {
        if (!(weight >= 0 && Float.isFinite(weight))) {
            throw new BadInputException("An example's weight must be 0 or more, but is " + weight + ".");
        }
        return weight == this.weight ? this : copy(label, id, weight, heldOut);
    }

    /** The same example with another label, and only that. */
    public SparseExample withLabel(float newLabel) {
        SparseExample copy = copy(newLabel, id, weight, heldOut);
        copy.labels = NO_HEADS;
        return copy;
    }

    /** The same example with a label for each of a model's heads, in their order. NaN masks a head, and a class is given by its number. */
    public SparseExample withLabels(float... byHead) {
        if (byHead.length == 0 || byHead.length > Byte.MAX_VALUE) {
            throw new BadInputException(
                    "An example has 1 to " + Byte.MAX_VALUE + " labels, but got " + byHead.length + ".");
        }
        SparseExample copy = copy(byHead[0], id, weight, heldOut);
        copy.labels = byHead;
        return copy;
    }

    /** For the library's own readers: the same example with further features, of fields that it has none of. */
    public SparseExample withMore(FlatRow more) {
        SparseExample copy = coded == null
                ? new SparseExample(label, null, flat().with(more), id, weight, heldOut)
                : new SparseExample(
                        label,
                        new CodedRow(coded.block(), coded.row(), coded.listed().with(more)),
                        null,
                        id,
                        weight,
                        heldOut);
        copy.labels = labels;
        return copy;
    }

    /** The same example for validation: training scores it, and does not learn it. */
    public SparseExample asHeldOut() {
        return copy(label, id, weight, true);
    }

    private SparseExample copy(float newLabel, String newId, float newWeight, boolean newHeldOut) {
        SparseExample copy = new SparseExample(newLabel, coded, flat, newId, newWeight, newHeldOut);
        copy.labels = labels;
        copy.names = names;
        copy.cells = cells;
        return copy;
    }

    /** Such as city=Bern, if it was read {@link RecordFormat#withNames}. Otherwise it is the key, in decimal digits. */
    public String name(int feature) {
        return names.isEmpty() ? String.valueOf(key(feature)) : names.get(feature);
    }

    /** The texts of the columns that {@link RecordFormat#withCells} has asked for. A missing one is empty. */
    public List<String> cells() {
        return cells;
    }

    public float weight() {
        return weight;
    }

    public boolean isHeldOut() {
        return heldOut;
    }

    /** Whether it has a label and a weight, and is not held out. */
    public boolean isLearned() {
        return hasLabel() && weight > 0 && !heldOut;
    }

    /** Whether it has one for any head. */
    public boolean hasLabel() {
        for (float each : labels) {
            if (!Float.isNaN(each)) {
                return true;
            }
        }
        return !Float.isNaN(label);
    }

    /** Empty if it has none. */
    public String id() {
        return id;
    }

    /** With heads, that of the first. */
    public float label() {
        return label;
    }

    /** That of the head with this number. NaN if it has none. */
    public float label(int head) {
        return head == 0 ? label : head < labels.length ? labels[head] : Float.NaN;
    }

    /** How many labels it was {@linkplain #withLabels given}, or 0 if it has a single one. */
    public int heads() {
        return labels.length;
    }

    /** The number of features. */
    public int size() {
        return flat().keys().length;
    }

    /** Whether it has no features, which is quicker to tell than their number. */
    public boolean isEmpty() {
        return coded == null ? size() == 0 : coded.isEmpty();
    }

    public long key(int feature) {
        return flat().keys()[feature];
    }

    public float value(int feature) {
        return flat().values()[feature];
    }

    /** The group that a feature belongs to, such as its column, numbered from 0. It is 0 in a format that has none. */
    public int field(int feature) {
        return flat().field(feature);
    }

    /** Requests the row of each feature, in order. */
    public void pullFrom(ParameterTable table, Request request) {
        request.pull(table, flat().keys());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SparseExample that
                && Float.compare(label, that.label) == 0
                && Arrays.equals(labels, that.labels)
                && id.equals(that.id)
                && weight == that.weight
                && heldOut == that.heldOut
                && Arrays.equals(flat().keys(), that.flat().keys())
                && Arrays.equals(flat().values(), that.flat().values())
                && IntStream.range(0, size()).allMatch(i -> field(i) == that.field(i));
    }

    @Override
    public int hashCode() {
        return Objects.hash(label, Arrays.hashCode(flat().keys()), Arrays.hashCode(flat().values()));
    }

    /** The example as a LIBSVM line. */
    @Override
    public String toString() {
        return label
                + IntStream.range(0, size())
                        .mapToObj(i -> " " + key(i) + ":" + value(i))
                        .collect(Collectors.joining());
    }

    /** Version 2 may have fields at the end, and version 3 labels after those. Without them the bytes are those of version 1, whose size decides a shuffled order. */
    private record ExampleCodec() implements Codec<SparseExample> {
        private static final int HELD_OUT = 1;
        private static final int HAS_FIELDS = 2;
        private static final int HAS_LABELS = 4;

        @Override
        public void write(SparseExample example, DataOutput out) throws IOException {
            FlatRow row = example.flat();
            // One array, since a stream takes each number's bytes one by one.
            ByteBuffer bytes =
                    ByteBuffer.allocate(Integer.BYTES + Float.BYTES + example.size() * (Long.BYTES + Float.BYTES));
            bytes.putInt(example.size()).putFloat(example.label);
            for (int i = 0; i < example.size(); i++) {
                bytes.putLong(row.keys()[i]).putFloat(row.values()[i]);
            }
            out.write(bytes.array());
            out.writeUTF(example.id);
            out.writeFloat(example.weight);
            out.writeByte((example.heldOut ? HELD_OUT : 0)
                    | (row.fields().length > 0 ? HAS_FIELDS : 0)
                    | (example.heads() > 0 ? HAS_LABELS : 0));
            ByteBuffer fields = ByteBuffer.allocate(row.fields().length * Integer.BYTES);
            fields.asIntBuffer().put(row.fields());
            out.write(fields.array());
            if (example.heads() > 0) {
                Codec.floats().write(example.labels, out);
            }
        }

        @Override
        public SparseExample read(DataInput in, int version) throws IOException {
            long[] keys = new long[in.readInt()];
            float[] values = new float[keys.length];
            byte[] array = new byte[Float.BYTES + keys.length * (Long.BYTES + Float.BYTES)];
            in.readFully(array);
            ByteBuffer bytes = ByteBuffer.wrap(array);
            float label = bytes.getFloat();
            for (int i = 0; i < keys.length; i++) {
                keys[i] = bytes.getLong();
                values[i] = bytes.getFloat();
            }
            String id = in.readUTF();
            float weight = in.readFloat();
            int flags = in.readByte();
            int[] fields = (flags & HAS_FIELDS) != 0 ? new int[keys.length] : NO_FIELDS;
            in.readFully(array, 0, fields.length * Integer.BYTES);
            bytes.clear().asIntBuffer().get(fields);
            SparseExample example = new SparseExample(
                    label, null, new FlatRow(keys, values, fields), id, weight, (flags & HELD_OUT) != 0);
            example.labels = (flags & HAS_LABELS) != 0 ? Codec.floats().read(in, 1) : NO_HEADS;
            return example;
        }

        @Override
        public int version() {
            return 3;
        }
    }

    /** Flink finds it by the annotation. */
    public static final class FlinkType extends TypeInfoFactory<SparseExample> {
        public FlinkType() {}

        @Override
        public TypeInformation<SparseExample> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return CodecTypes.of(SparseExample.class, CODEC);
        }
    }
}
