package dev.flinkps.ml.data;

import dev.flinkps.data.Codec;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A label and sparse features. It takes over the arrays that it is given: do not change them afterwards. */
public final class SparseExample {
    /** Stores examples in checkpoints. */
    public static final Codec<SparseExample> CODEC = new ExampleCodec();

    private final float label;
    private final long[] keys;
    private final float[] values;

    /** The label is NaN for an example that has none. */
    public SparseExample(float label, long[] keys, float[] values) {
        if (keys.length != values.length) {
            throw new IllegalArgumentException(
                    "an example has " + keys.length + " keys but " + values.length + " values");
        }
        this.label = label;
        this.keys = keys;
        this.values = values;
    }

    public float label() {
        return label;
    }

    /** The number of features. */
    public int size() {
        return keys.length;
    }

    public long key(int feature) {
        return keys[feature];
    }

    public float value(int feature) {
        return values[feature];
    }

    /** Requests the row of each feature, in order. */
    public void pullFrom(ParameterTable table, Request request) {
        request.pull(table, keys);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SparseExample that
                && Float.compare(label, that.label) == 0
                && Arrays.equals(keys, that.keys)
                && Arrays.equals(values, that.values);
    }

    @Override
    public int hashCode() {
        return Objects.hash(label, Arrays.hashCode(keys), Arrays.hashCode(values));
    }

    /** The example as a LIBSVM line. */
    @Override
    public String toString() {
        return label
                + IntStream.range(0, size())
                        .mapToObj(i -> " " + keys[i] + ":" + values[i])
                        .collect(Collectors.joining());
    }

    private record ExampleCodec() implements Codec<SparseExample> {
        @Override
        public void write(SparseExample example, DataOutput out) throws IOException {
            out.writeFloat(example.label);
            out.writeInt(example.size());
            for (int i = 0; i < example.size(); i++) {
                out.writeLong(example.keys[i]);
                out.writeFloat(example.values[i]);
            }
        }

        @Override
        public SparseExample read(DataInput in, int version) throws IOException {
            float label = in.readFloat();
            long[] keys = new long[in.readInt()];
            float[] values = new float[keys.length];
            for (int i = 0; i < keys.length; i++) {
                keys[i] = in.readLong();
                values[i] = in.readFloat();
            }
            return new SparseExample(label, keys, values);
        }
    }
}
