package dev.flinkps.ml.labels;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.cells.FlatRow;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * An impression as an {@link Entry} that is due when its window ends. It keeps this form from its arrival until it leaves the {@link
 * GapFilter}, and is only copied in between.
 *
 * <pre>long seenUntil, float label, long time, float weight, byte flags, int features, and for each: byte tag, [int field], long key, [float value]</pre>
 */
final class PackedImpression {
    /** It follows the entry of its label. */
    static final int KIND = 2;

    private static final int HELD_OUT = 1;
    private static final int HAS_FIELDS = 2;

    /** A tag has this bit if the value is not 1. Its other bits are the step from the last field, or say that the field follows. */
    private static final int HAS_VALUE = 0x80;

    private static final int FIELD_FOLLOWS = 0x7f;
    private static final int MOST_BYTES_OF_A_FEATURE = 1 + Integer.BYTES + Long.BYTES + Float.BYTES;
    private static final int BYTES_BEFORE_FEATURES = 2 * Long.BYTES + 2 * Float.BYTES + 1 + Integer.BYTES;

    private final DataOutputSerializer out = new DataOutputSerializer(1024);
    private ByteBuffer value = ByteBuffer.allocate(0);

    /** The result is valid until the next call. */
    Entry pack(Closed impression, JoinRules rules) throws IOException {
        SparseExample example = impression.example();
        FlatRow row = example.flat();
        long[] keys = row.keys();
        int most = BYTES_BEFORE_FEATURES + keys.length * MOST_BYTES_OF_A_FEATURE;
        if (value.capacity() < most) {
            value = ByteBuffer.allocate(2 * most);
        }
        ByteBuffer bytes = value.clear();
        bytes.putLong(impression.seenUntil()).putFloat(example.label());
        bytes.putLong(impression.time()).putFloat(example.weight());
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
        Entry.begin(out, rules.endOfWindow(impression.time()), example.id(), KIND)
                .write(bytes.array(), bytes.arrayOffset(), bytes.position());
        return Entry.of(out);
    }

    /** Adds a copy to a block, with what has become of it. */
    static void close(Entry impression, float label, long seenUntil, DataOutputSerializer block) throws IOException {
        int valueAt = block.length() + impression.valueAt() - impression.start;
        impression.writeTo(block);
        ByteBuffer.wrap(block.getSharedBuffer()).putLong(valueAt, seenUntil).putFloat(valueAt + Long.BYTES, label);
    }

    static Closed unpack(Entry entry) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(entry.bytes).position(entry.valueAt());
        long seenUntil = bytes.getLong();
        float label = bytes.getFloat();
        long time = bytes.getLong();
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
        SparseExample example = new SparseExample(label, keys, values, fields)
                .withId(entry.id())
                .withWeight(weight);
        return new Closed((flags & HELD_OUT) != 0 ? example.asHeldOut() : example, time, seenUntil);
    }
}
