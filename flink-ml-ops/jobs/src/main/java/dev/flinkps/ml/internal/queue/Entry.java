package dev.flinkps.ml.internal.queue;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * One record of a queue or an index, as a view of its bytes. Its key is a number, an id and a kind, and entries are sorted by
 * these. Of those with one key, the newest counts.
 *
 * <pre>int length, long order, id as by writeUTF, byte kind, value</pre>
 */
public final class Entry {
    private static final int ID_AT = Integer.BYTES + Long.BYTES;

    private static final VarHandle CHARS = MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    public final byte[] bytes;
    public final int start;
    public final long order;

    /** The key group and the place in the order of arrival, while it waits in a buffer. */
    public int group;

    public long arrival;

    public Entry(byte[] bytes, int start) {
        this.bytes = bytes;
        this.start = start;
        order = (long) LONGS.get(bytes, start + Integer.BYTES);
    }

    /** Writes a key in place of what the stream had. The value is to follow, and then {@link #of}. */
    public static DataOutputSerializer begin(DataOutputSerializer out, long order, String id, int kind)
            throws IOException {
        out.clear();
        out.writeInt(0);
        out.writeLong(order);
        out.writeUTF(id);
        out.writeByte(kind);
        return out;
    }

    /** Likewise, with three numbers in place of the id. Entries are sorted by the first with its sign, and then by the others. */
    public static DataOutputSerializer begin(
            DataOutputSerializer out, long order, long first, long second, long third, int kind) throws IOException {
        out.clear();
        out.writeInt(0);
        out.writeLong(order);
        out.writeShort(3 * Long.BYTES);
        out.writeLong(first ^ Long.MIN_VALUE);
        out.writeLong(second);
        out.writeLong(third);
        out.writeByte(kind);
        return out;
    }

    /** One of those three numbers, from 0. */
    public long number(int place) {
        return (long) LONGS.get(bytes, start + ID_AT + Short.BYTES + place * Long.BYTES)
                ^ (place == 0 ? Long.MIN_VALUE : 0);
    }

    /** It is valid until the stream is written again. */
    public static Entry of(DataOutputSerializer out) {
        byte[] bytes = out.getSharedBuffer();
        INTS.set(bytes, 0, out.length());
        return new Entry(bytes, 0);
    }

    public int length() {
        return (int) INTS.get(bytes, start);
    }

    public int end() {
        return start + length();
    }

    public int valueAt() {
        return start + ID_AT + Short.BYTES + (char) CHARS.get(bytes, start + ID_AT) + 1;
    }

    /** The number with which its value starts. */
    public long firstLong() {
        return (long) LONGS.get(bytes, valueAt());
    }

    public int kind() {
        return bytes[valueAt() - 1];
    }

    public boolean hasValue() {
        return valueAt() < end();
    }

    public DataInputDeserializer value() {
        return new DataInputDeserializer(bytes, valueAt(), end() - valueAt());
    }

    public String id() throws IOException {
        return new DataInputDeserializer(bytes, start + ID_AT, length() - ID_AT).readUTF();
    }

    public void writeTo(DataOutputSerializer out) throws IOException {
        out.write(bytes, start, length());
    }

    public int compareKey(Entry other) {
        return order != other.order
                ? Long.compare(order, other.order)
                : Arrays.compareUnsigned(
                        bytes, start + ID_AT, valueAt(), other.bytes, other.start + ID_AT, other.valueAt());
    }

    public static int byKeyNewestFirst(Entry one, Entry other) {
        int byKey = one.compareKey(other);
        return byKey != 0 ? byKey : Long.compare(other.arrival, one.arrival);
    }
}
