package dev.flinkps.ml.labels;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.cells.FlatRow;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * Writes examples in fewer bytes than {@link SparseExample#CODEC}, and through one buffer. Each user needs one of its own.
 *
 * <pre>float weight, byte flags, int features, and for each: byte tag, [int field], long key, [float value]</pre>
 */
@SuppressWarnings("serial") // Each end makes its own.
final class ExamplePacking implements Codec<SparseExample> {
    private static final int HELD_OUT = 1;
    private static final int HAS_FIELDS = 2;

    /** A tag has this bit if the value is not 1. Its other bits are the step from the last field, or say that the field follows. */
    private static final int HAS_VALUE = 0x80;

    private static final int FIELD_FOLLOWS = 0x7f;
    private static final int MOST_BYTES_OF_A_FEATURE = 1 + Integer.BYTES + Long.BYTES + Float.BYTES;
    private static final int BYTES_BEFORE_FEATURES = Float.BYTES + 1 + Integer.BYTES;

    private ByteBuffer buffer = ByteBuffer.allocate(0);

    /** For an edge whose examples are not stored under its type. */
    static TypeInformation<SparseExample> link() {
        return CodecTypes.ofLink(TypeInformation.of(SparseExample.class), ExamplePacking::new);
    }

    private ByteBuffer emptyBuffer(int room) {
        if (buffer.capacity() < room) {
            buffer = ByteBuffer.allocate(2 * room);
        }
        return buffer.clear();
    }

    /** All but the label and the id. The result is valid until the next call. */
    ByteBuffer pack(SparseExample example) {
        FlatRow row = example.flat();
        long[] keys = row.keys();
        ByteBuffer bytes = emptyBuffer(BYTES_BEFORE_FEATURES + keys.length * MOST_BYTES_OF_A_FEATURE);
        bytes.putFloat(example.weight());
        bytes.put((byte) ((example.isHeldOut() ? HELD_OUT : 0) | (row.fields().length > 0 ? HAS_FIELDS : 0)));
        bytes.putInt(keys.length);
        int field = 0;
        for (int i = 0; i < keys.length; i++) {
            int step = row.field(i) - field;
            field += step;
            int hasValue = row.values()[i] == 1 ? 0 : HAS_VALUE;
            if (step >= 0 && step < FIELD_FOLLOWS) {
                bytes.put((byte) (hasValue | step));
            } else {
                bytes.put((byte) (hasValue | FIELD_FOLLOWS)).putInt(field);
            }
            bytes.putLong(keys[i]);
            if (hasValue != 0) {
                bytes.putFloat(row.values()[i]);
            }
        }
        return bytes;
    }

    static SparseExample unpack(ByteBuffer bytes, float label, String id) {
        float weight = bytes.getFloat();
        int flags = bytes.get();
        long[] keys = new long[bytes.getInt()];
        float[] values = new float[keys.length];
        int[] fields = new int[(flags & HAS_FIELDS) != 0 ? keys.length : 0];
        int field = 0;
        for (int i = 0; i < keys.length; i++) {
            int tag = bytes.get();
            int step = tag & FIELD_FOLLOWS;
            field = step == FIELD_FOLLOWS ? bytes.getInt() : field + step;
            if (i < fields.length) {
                fields[i] = field;
            }
            keys[i] = bytes.getLong();
            values[i] = (tag & HAS_VALUE) == 0 ? 1 : bytes.getFloat();
        }
        SparseExample example =
                new SparseExample(label, keys, values, fields).withId(id).withWeight(weight);
        return (flags & HELD_OUT) != 0 ? example.asHeldOut() : example;
    }

    @Override
    public void write(SparseExample example, DataOutput out) throws IOException {
        ByteBuffer bytes = pack(example);
        out.writeInt(bytes.position());
        out.write(bytes.array(), bytes.arrayOffset(), bytes.position());
        out.writeFloat(example.label());
        out.writeUTF(example.id());
    }

    @Override
    public SparseExample read(DataInput in, int version) throws IOException {
        int length = in.readInt();
        ByteBuffer bytes = emptyBuffer(length);
        in.readFully(bytes.array(), bytes.arrayOffset(), length);
        return unpack(bytes, in.readFloat(), in.readUTF());
    }
}
