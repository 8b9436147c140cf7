package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.EightBytes;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Fills a row for a format that is stored by columns, without copying its cells. It keeps the entries of the format's dictionaries, numbered
 * through all columns, and a block of rows.
 *
 * <p>Each entry and each cell of the block is a word of eight bytes. A short text is that word itself, so that looking it up costs one miss
 * of the CPU's cache, and a missing one is 0. In any other word the first byte is 0, the next three are the text's length, and the rest are
 * where it starts. With no length, it stands for a cell that is {@linkplain #deferred deferred}.
 */
public final class KeptCells {
    private static final int LONGEST_ENTRY = (1 << 24) - 1;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final TableRow row;

    private final int blockRows;
    private final int blockBytes;

    /** The block, column after column. Then the entries, each dictionary before its long texts. Then what {@link #set} has copied. */
    private byte[] bytes;

    /** Where the entries end. */
    private int kept;

    private int used;
    private long recordBytes;

    public KeptCells(TableRow row, int columns, int blockRows) {
        this.row = row;
        this.blockRows = blockRows;
        blockBytes = Long.BYTES * columns * blockRows;
        bytes = new byte[blockBytes + Long.BYTES];
        kept = blockBytes;
    }

    /** What the entries take. */
    public int memoryBytes() {
        return kept - blockBytes;
    }

    /** Makes room for so many entries, and returns the number of the first. It spoils the record at hand. */
    public int reserve(int entries) {
        int first = (kept + Long.BYTES - 1) / Long.BYTES;
        kept = Long.BYTES * (first + entries);
        bytes = ByteArrays.grow(bytes, kept + Long.BYTES);
        return first;
    }

    public void dropAll() {
        kept = blockBytes;
    }

    /** Drops the entries from this number on. */
    public void dropFrom(int entry) {
        kept = Long.BYTES * entry;
    }

    /** Gives an entry its text. False if that is very long, or has line breaks that a cell spells in another way. */
    public boolean keep(int entry, byte[] text, int offset, int length) {
        long word = shortText(text, offset, length);
        if (word == 0 && length > 0) {
            used = kept;
            append(text, offset, length);
            if (used - kept != length || length > LONGEST_ENTRY) {
                return false;
            }
            word = (long) kept << Integer.SIZE | (long) length << Byte.SIZE;
            kept = used;
        }
        WORDS.set(bytes, Long.BYTES * entry, word);
        return true;
    }

    /** The text as a word, or 0 unless that shows its length and has no carriage return. */
    public static long shortText(byte[] text, int offset, int length) {
        long word = length <= Long.BYTES ? EightBytes.between(text, offset, offset + length) : 0;
        return EightBytes.lengthOf(word) == length && (byte) word != 0 && returnsIn(word) == 0 ? word : 0;
    }

    private static boolean isElsewhere(long word) {
        // One test, since whether a cell is missing cannot be predicted.
        return (((word & 0xff) - 1) & (word | -word)) < 0;
    }

    /** The word of a cell that its reader gives only when its row is asked for. The number, from 0, is for the reader. */
    public static long deferred(int number) {
        return (long) ~number << Integer.SIZE;
    }

    /** Gives the words of some entries, which are counted from {@code first}. */
    public void lookUp(int first, int[] ids, int count, long[] words) {
        byte[] entries = bytes;
        for (int i = 0; i < count; i++) {
            words[i] = EightBytes.at(entries, Long.BYTES * (first + ids[i]));
        }
    }

    /** Sets the first rows of one of the block's columns. */
    public void setColumn(int column, long[] words, int rows) {
        ByteBuffer.wrap(bytes, placeOf(column, 0), Long.BYTES * rows)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asLongBuffer()
                .put(words, 0, rows);
    }

    private int placeOf(int column, int blockRow) {
        return Long.BYTES * (column * blockRows + blockRow);
    }

    /** The number that a cell of the block was {@linkplain #deferred deferred} with, or else -1. */
    public int deferredAs(int column, int blockRow) {
        long word = EightBytes.at(bytes, placeOf(column, blockRow));
        return (int) word == 0 ? ~(int) (word >>> Integer.SIZE) : -1;
    }

    /** Copies a cell of the block that is not deferred, for a row that also has cells from elsewhere. */
    public void copy(int column, int blockRow, int slot) throws BadLine {
        long word = EightBytes.at(bytes, placeOf(column, blockRow));
        if (isElsewhere(word)) {
            row.set(slot, bytes, (int) (word >>> Integer.SIZE), (int) word >>> Byte.SIZE);
        } else {
            row.set(slot, bytes, placeOf(column, blockRow), EightBytes.lengthOf(word));
        }
    }

    /** Shows a row of the block, whose columns must be the row's slots. False if {@link #set} must still give deferred cells. */
    public boolean start(int blockRow) throws BadLine {
        int slots = row.names().size();
        if (row.filledCount < slots) {
            Arrays.setAll(row.filled, slot -> slot);
            row.filledCount = slots;
            row.dense = true;
        }
        int[] starts = row.starts;
        int[] ends = row.ends;
        byte[] block = bytes;
        int stride = placeOf(1, 0);
        boolean whole = true;
        long total = 0;
        for (int slot = 0, place = placeOf(0, blockRow); slot < slots; slot++, place += stride) {
            long word = EightBytes.at(block, place);
            int start = place;
            int length = EightBytes.lengthOf(word);
            if (isElsewhere(word)) {
                start = (int) (word >>> Integer.SIZE);
                length = (int) word >>> Byte.SIZE;
                whole &= length > 0;
            }
            starts[slot] = start;
            ends[slot] = start + length;
            total += length;
        }
        row.bytes = bytes;
        used = kept;
        recordBytes = 0;
        count(total);
        return whole;
    }

    /** Copies UTF-8 text into a cell of the record that was started. */
    public void set(int slot, byte[] text, int offset, int length) throws BadLine {
        count(length);
        row.starts[slot] = used;
        append(text, offset, length);
        row.ends[slot] = used;
        row.bytes = bytes;
    }

    private void count(long length) throws BadLine {
        recordBytes += length;
        if (recordBytes > 2L * Cells.MAX_RECORD_BYTES) {
            throw new BadLine("the record is longer than the limit of 16 MiB");
        }
    }

    private void append(byte[] text, int offset, int length) {
        if (bytes.length - used < length + Long.BYTES) {
            bytes = ByteArrays.grow(bytes, used + length + Long.BYTES);
        }
        long word = shortText(text, offset, length);
        if (word != 0) {
            WORDS.set(bytes, used, word);
            used += length;
            return;
        }
        if (!mayHaveReturn(text, offset, offset + length)) {
            System.arraycopy(text, offset, bytes, used, length);
            used += length;
            return;
        }
        for (int at = offset, end = offset + length; at < end; at++) {
            // A line break in a cell is LF, as it is in CSV.
            if (text[at] != '\r' || at + 1 == end || text[at + 1] != '\n') {
                bytes[used++] = text[at];
            }
        }
    }

    /** It looks at whole words, and so at some bytes after the text. */
    private static boolean mayHaveReturn(byte[] text, int from, int to) {
        if (to > text.length - Long.BYTES) {
            return true;
        }
        long found = 0;
        for (int at = from; at < to; at += Long.BYTES) {
            found |= returnsIn(EightBytes.at(text, at));
        }
        return found != 0;
    }

    private static long returnsIn(long word) {
        return EightBytes.signOf(word, '\r') & EightBytes.HIGH_BITS;
    }
}
