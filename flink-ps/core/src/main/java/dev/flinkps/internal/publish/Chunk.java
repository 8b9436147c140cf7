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
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.zip.CRC32C;

/**
 * Some rows of one table in one version, in the bytes in which they travel and are stored. All little-endian: the magic
 * number, a CRC-32C of the rest, the format version, life, number, server, index, width, the table's name after its
 * length, padding to four bytes, and then each key with its values. Keys with a width of 0 were evicted.
 */
public record Chunk(byte[] bytes) {
    static final int MAGIC = 0x43535046;
    static final int VERSION = 1;
    static final int CHECKED_FROM = 8;
    static final int NAME_AT = 44;

    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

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
        if (chunk.intAt(8) != VERSION) {
            throw new BadInputException("A chunk has format version " + chunk.intAt(8)
                    + ", but this release reads version " + VERSION + ".");
        }
        if (chunk.width() < 0
                || chunk.width() > ParameterTable.MAX_WIDTH
                || chunk.intAt(40) < 0
                || chunk.intAt(40) > 100
                || chunk.firstRow() > bytes.length
                || (bytes.length - chunk.firstRow()) % chunk.rowBytes() != 0) {
            throw new BadInputException("A chunk is damaged: its size does not fit its rows.");
        }
        return chunk;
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

    /** Rows are known by where they start. */
    public int firstRow() {
        return NAME_AT + ((intAt(40) + 3) & ~3);
    }

    public int rowBytes() {
        return Long.BYTES + width() * Float.BYTES;
    }

    public long key(int row) {
        return (long) LONG.get(bytes, row);
    }

    float value(int row, int column) {
        return Float.intBitsToFloat(intAt(row + Long.BYTES + Objects.checkIndex(column, width()) * Float.BYTES));
    }

    void read(int row, int columns, float[] into, int offset) {
        Objects.checkIndex(columns - 1, width());
        for (int column = 0; column < columns; column++) {
            into[offset + column] = Float.intBitsToFloat(intAt(row + Long.BYTES + column * Float.BYTES));
        }
    }

    /** Empty for an evicted key. */
    public float[] values(int row) {
        float[] values = new float[width()];
        ByteBuffer.wrap(bytes, row + Long.BYTES, values.length * Float.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asFloatBuffer()
                .get(values);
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
        byte[] whole = kept.toByteArray();
        INT.set(whole, 4, checksum(whole));
        return new Chunk(whole);
    }

    public void forEachRow(RowVisitor visitor) {
        for (int row = firstRow(); row < bytes.length; row += rowBytes()) {
            visitor.visit(key(row), values(row));
        }
    }
}
