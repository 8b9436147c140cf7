package dev.flinkps.internal.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.store.RowVisitor;
import dev.flinkps.table.ParameterTable;
import java.io.ByteArrayOutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.LongPredicate;
import java.util.zip.CRC32C;

/**
 * Some rows of one table in one version, in the bytes in which they travel and are stored. All little-endian: the magic
 * number, a CRC-32C of the rest, the format version, life, number, server, index, width, the table's name after its
 * length, padding to four bytes, and then each key with its values. Keys with a width of 0 were evicted.
 *
 * <p>Format 2 also has each row's slots, after its values. Before the rows it has their count, and the name of their update function in
 * the way of the table's. Only a warm start needs them. Format 3 is format 2 with values of 16 bits, and may have no slots.
 */
public record Chunk(byte[] bytes) {
    static final int MAGIC = 0x43535046;
    static final int VERSION = 1;
    static final int VERSION_WITH_SLOTS = 2;
    static final int VERSION_WITH_HALVES = 3;
    static final float[] NO_VALUES = {};
    private static final int MOST_READ_SINGLY = 32;
    static final int CHECKED_FROM = 8;
    static final int NAME_AT = 44;

    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** What each row has after its values, and the update function that wrote it. */
    public record Slots(int count, String optimizer) {
        public static final Slots NONE = new Slots(0, "");
    }

    /** Tells chunks from commits, which are JSON, even where a chunk's start is damaged. */
    public static boolean isChunk(byte[] record) {
        return record.length == 0 || record[0] != '{';
    }

    /** Refuses bytes that are not a whole chunk. */
    public static Chunk verified(byte[] bytes) {
        Chunk chunk = new Chunk(bytes);
        if (bytes.length < NAME_AT || chunk.intAt(0) != MAGIC || chunk.intAt(4) != checksum(bytes)) {
            throw new BadInputException("A chunk is damaged: its checksum is wrong.");
        }
        if (chunk.intAt(8) < VERSION || chunk.intAt(8) > VERSION_WITH_HALVES) {
            throw new BadInputException("A chunk has format version " + chunk.intAt(8)
                    + ", but this release reads versions up to " + VERSION_WITH_HALVES + ".");
        }
        if (chunk.width() < 0
                || chunk.width() > ParameterTable.MAX_WIDTH
                || chunk.intAt(40) < 0
                || chunk.intAt(40) > 100
                || (chunk.countsSlots() && !chunk.describesSlots())
                || chunk.firstRow() > bytes.length
                || (bytes.length - chunk.firstRow()) % chunk.rowBytes() != 0) {
            throw new BadInputException("A chunk is damaged: its size does not fit its rows.");
        }
        return chunk;
    }

    private boolean describesSlots() {
        return afterName() + 2 * Integer.BYTES <= bytes.length
                && slotCount() >= (hasHalves() ? 0 : 1)
                && slotCount() < bytes.length
                && optimizerLength() >= 0
                && optimizerLength() < bytes.length;
    }

    static int padded(int length) {
        return (length + 3) & ~3;
    }

    static int checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, CHECKED_FROM, bytes.length - CHECKED_FROM);
        return (int) crc.getValue();
    }

    private int intAt(int at) {
        return (int) INT.get(bytes, at);
    }

    public VersionId id() {
        return new VersionId((long) LONG.get(bytes, 12), (long) LONG.get(bytes, 20));
    }

    /** Its server and its index there, which tell it from the version's other chunks. */
    public long place() {
        return (long) LONG.get(bytes, 28);
    }

    public int width() {
        return intAt(36);
    }

    public String table() {
        return new String(bytes, NAME_AT, intAt(40), UTF_8);
    }

    private boolean countsSlots() {
        return intAt(8) != VERSION;
    }

    /** Whether a value is the upper half of its float. */
    public boolean hasHalves() {
        return intAt(8) == VERSION_WITH_HALVES;
    }

    /** The nearest half, and of two the even one. The largest floats stay finite. */
    static short halfOf(float value) {
        int bits = Float.floatToRawIntBits(value);
        int rounded = bits + 0x7fff + (bits >>> Short.SIZE & 1);
        return (short) ((Float.isFinite(Float.intBitsToFloat(rounded)) ? rounded : bits) >>> Short.SIZE);
    }

    /** Copies some values of the row at this offset, from a little-endian buffer. */
    static void readValues(ByteBuffer chunk, int row, boolean halves, int from, int count, float[] into, int offset) {
        int first = row + Long.BYTES;
        if (!halves && count > MOST_READ_SINGLY) {
            chunk.slice(first + from * Float.BYTES, count * Float.BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asFloatBuffer()
                    .get(into, offset, count);
            return;
        }
        for (int i = 0; halves && i < count; i++) {
            into[offset + i] = Float.intBitsToFloat(chunk.getShort(first + (from + i) * Short.BYTES) << Short.SIZE);
        }
        for (int i = 0; !halves && i < count; i++) {
            into[offset + i] = chunk.getFloat(first + (from + i) * Float.BYTES);
        }
    }

    private int afterName() {
        return NAME_AT + padded(intAt(40));
    }

    private int slotCount() {
        return countsSlots() ? intAt(afterName()) : 0;
    }

    private int optimizerLength() {
        return intAt(afterName() + Integer.BYTES);
    }

    public Slots slots() {
        return slotCount() > 0
                ? new Slots(slotCount(), new String(bytes, afterName() + 2 * Integer.BYTES, optimizerLength(), UTF_8))
                : Slots.NONE;
    }

    /** Rows are known by where they start. */
    public int firstRow() {
        return afterName() + (countsSlots() ? 2 * Integer.BYTES + padded(optimizerLength()) : 0);
    }

    public int rowBytes() {
        return Long.BYTES + width() * (hasHalves() ? Short.BYTES : Float.BYTES) + slotCount() * Float.BYTES;
    }

    public long key(int row) {
        return (long) LONG.get(bytes, row);
    }

    /** Empty for an evicted key. */
    public float[] values(int row) {
        return cells(row, width());
    }

    private float[] cells(int row, int count) {
        float[] values = new float[count];
        ByteBuffer chunk = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        readValues(chunk, row, hasHalves(), 0, width(), values, 0);
        for (int cell = width(), at = row + rowBytes() - slotCount() * Float.BYTES;
                cell < count;
                cell++, at += Float.BYTES) {
            values[cell] = chunk.getFloat(at);
        }
        return values;
    }

    /** The same chunk with only some of its rows, or none. */
    public Chunk keeping(LongPredicate wanted) {
        ByteArrayOutputStream kept = new ByteArrayOutputStream();
        kept.write(bytes, 0, firstRow());
        for (int row = firstRow(), step = rowBytes(); row < bytes.length; row += step) {
            if (wanted.test(key(row))) {
                kept.write(bytes, row, step);
            }
        }
        return sealed(kept.toByteArray());
    }

    /** The chunk as readers need it. */
    public Chunk withoutSlots() {
        if (slotCount() == 0) {
            return this;
        }
        int step = rowBytes();
        int kept = step - slotCount() * Float.BYTES;
        // With halves, the count of slots and the length of their function's name stay, as zeros.
        int header = afterName() + (hasHalves() ? 2 * Integer.BYTES : 0);
        byte[] smaller = new byte[header + (bytes.length - firstRow()) / step * kept];
        System.arraycopy(bytes, 0, smaller, 0, afterName());
        for (int from = firstRow(), to = header; from < bytes.length; from += step, to += kept) {
            System.arraycopy(bytes, from, smaller, to, kept);
        }
        INT.set(smaller, CHECKED_FROM, hasHalves() ? VERSION_WITH_HALVES : VERSION);
        return sealed(smaller);
    }

    static Chunk sealed(byte[] bytes) {
        INT.set(bytes, 4, checksum(bytes));
        return new Chunk(bytes);
    }

    /** The visitor gets each row's values, and then its slots. */
    void forEachRowWithSlots(RowVisitor visitor) {
        for (int row = firstRow(), step = rowBytes(); row < bytes.length; row += step) {
            visitor.visit(key(row), cells(row, width() + slotCount()));
        }
    }

    public void forEachRow(RowVisitor visitor) {
        for (int row = firstRow(); row < bytes.length; row += rowBytes()) {
            visitor.visit(key(row), values(row));
        }
    }
}
