package dev.flinkps.ml.labels;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * One record of the join's state, as a view of its bytes. Its key is a number, an id and a kind, and entries are sorted by
 * these. Of those with one key, the newest counts.
 *
 * <pre>int length, long order, id as by writeUTF, byte kind, value</pre>
 */
final class Entry {
    private static final int ID_AT = Integer.BYTES + Long.BYTES;

    private static final VarHandle CHARS = MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    final byte[] bytes;
    final int start;
    final long order;

    /** The key group and the place in the order of arrival, while it waits in a buffer. */
    int group;

    long arrival;

    Entry(byte[] bytes, int start) {
        this.bytes = bytes;
        this.start = start;
        order = (long) LONGS.get(bytes, start + Integer.BYTES);
    }

    /** Writes a key in place of what the stream had. The value is to follow, and then {@link #of}. */
    static DataOutputSerializer begin(DataOutputSerializer out, long order, String id, int kind) throws IOException {
        out.clear();
        out.writeInt(0);
        out.writeLong(order);
        out.writeUTF(id);
        out.writeByte(kind);
        return out;
    }

    /** It is valid until the stream is written again. */
    static Entry of(DataOutputSerializer out) {
        byte[] bytes = out.getSharedBuffer();
        INTS.set(bytes, 0, out.length());
        return new Entry(bytes, 0);
    }

    int length() {
        return (int) INTS.get(bytes, start);
    }

    int end() {
        return start + length();
    }

    int valueAt() {
        return start + ID_AT + Short.BYTES + (char) CHARS.get(bytes, start + ID_AT) + 1;
    }

    /** The number with which its value starts. */
    long firstLong() {
        return (long) LONGS.get(bytes, valueAt());
    }

    int kind() {
        return bytes[valueAt() - 1];
    }

    boolean hasValue() {
        return valueAt() < end();
    }

    DataInputDeserializer value() {
        return new DataInputDeserializer(bytes, valueAt(), end() - valueAt());
    }

    String id() throws IOException {
        return new DataInputDeserializer(bytes, start + ID_AT, length() - ID_AT).readUTF();
    }

    void writeTo(DataOutputSerializer out) throws IOException {
        out.write(bytes, start, length());
    }

    int compareKey(Entry other) {
        return order != other.order
                ? Long.compare(order, other.order)
                : Arrays.compareUnsigned(
                        bytes, start + ID_AT, valueAt(), other.bytes, other.start + ID_AT, other.valueAt());
    }

    static int byKeyNewestFirst(Entry one, Entry other) {
        int byKey = one.compareKey(other);
        return byKey != 0 ? byKey : Long.compare(other.arrival, one.arrival);
    }
}
