package dev.flinkps.ml.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.EightBytes;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * The cells of one record, as text. Every table format fills one, so the format cannot change what a value means. It is
 * reused from record to record. A column has a slot, which stays the same while a file is read.
 */
public final class TableRow {
    public static final int MAX_COLUMNS = 100_000;

    /** Stands before each element of a cell that the format itself knows to be a list. */
    static final byte ELEMENT = 0x1f;

    private static final byte[] BEFORE_ELEMENT = {ELEMENT};

    private final List<String> names = new ArrayList<>();
    private final Object2IntOpenHashMap<String> slots = new Object2IntOpenHashMap<>();
    private byte[] own = new byte[256];
    private int used;

    byte[] bytes = own;
    int[] starts = {};
    int[] ends = {};

    /** The slots that have been given a cell since the last {@link #clear}, in that order. */
    int[] filled = {};

    int filledCount;

    /** Whether every slot counts as filled in every record, so that {@link #filled} changes only when a slot is added. */
    boolean dense;

    private final BitSet mentioned = new BitSet();
    private final BitSet emptyLists = new BitSet();

    /** The slot of the column with this name, in any case. A name that is new gets the next one. */
    public int slotOf(String name) {
        int slot = slots.getOrDefault(name, -1);
        if (slot < 0) {
            String normal = Cells.normalized(name);
            slot = slots.containsKey(normal) ? slots.getInt(normal) : addSlot(normal);
            slots.put(name, slot);
        }
        return slot;
    }

    /** The slot of a name that has come in this spelling before, or -1. */
    int knownSlotOf(String name) {
        return slots.getOrDefault(name, -1);
    }

    /** Adds a slot even if the name is taken, as the empty one may be. */
    public int addSlot(String normalizedName) {
        names.add(normalizedName);
        slots.put(normalizedName, names.size() - 1);
        starts = IntArrays.grow(starts, names.size());
        ends = IntArrays.grow(ends, names.size());
        filled = IntArrays.grow(filled, names.size());
        return names.size() - 1;
    }

    /** For a format that sets the bounds of all cells itself. */
    void addDenseSlot(String normalizedName) {
        int slot = addSlot(normalizedName);
        filled[filledCount++] = slot;
        dense = true;
    }

    /** The names by slot. */
    public List<String> names() {
        return names;
    }

    /** Makes every cell missing. */
    public void clear() {
        for (int i = 0; i < filledCount; i++) {
            starts[filled[i]] = 0;
            ends[filled[i]] = 0;
        }
        mentioned.clear();
        emptyLists.clear();
        filledCount = 0;
        used = 0;
        bytes = own;
    }

    /** Clears the row, and returns a copy of the record with eight zeros after it, for {@link #setWithinRecord}. */
    byte[] holdRecord(byte[] text, int start, int end) {
        clear();
        used = end - start;
        own = ByteArrays.grow(own, used + Long.BYTES, 0);
        bytes = own;
        System.arraycopy(text, start, own, 0, used);
        Arrays.fill(own, used, used + Long.BYTES, (byte) 0);
        return own;
    }

    /** Sets a cell, which the record has not mentioned yet, to a part of the record that is held. */
    void setWithinRecord(int slot, int start, int end) {
        mentioned.set(slot);
        if (start < end) {
            filled[filledCount++] = slot;
            starts[slot] = start;
            ends[slot] = end;
        }
    }

    public void set(int slot, String text) throws BadLine {
        byte[] encoded = text.getBytes(UTF_8);
        set(slot, encoded, 0, encoded.length);
    }

    /** Copies UTF-8 text into a cell. */
    public void set(int slot, byte[] text, int offset, int length) throws BadLine {
        mentioned.set(slot);
        if (length > 0) {
            begin(slot);
            append(slot, text, offset, length);
        }
    }

    /** Adds to a list. No other cell may be set between the elements of one. */
    public void addElement(int slot, byte[] text) throws BadLine {
        if (filledCount == 0 || filled[filledCount - 1] != slot) {
            begin(slot);
        }
        append(slot, BEFORE_ELEMENT, 0, 1);
        append(slot, text, 0, text.length);
    }

    private void begin(int slot) throws BadLine {
        if (ends[slot] > starts[slot]) {
            throw new BadLine("the record has two values for " + BadLine.quoted(names.get(slot)));
        }
        filled[filledCount++] = slot;
        starts[slot] = used;
        ends[slot] = used;
    }

    private void append(int slot, byte[] text, int offset, int length) throws BadLine {
        if (length > 2 * Cells.MAX_RECORD_BYTES - used) {
            throw new BadLine("the record is longer than the limit of 16 MiB");
        }
        own = ByteArrays.grow(own, used + length);
        bytes = own;
        int kept = 0;
        while (kept < length && text[offset + kept] != '\r') {
            kept++;
        }
        System.arraycopy(text, offset, own, used, kept);
        used += kept;
        for (int at = offset + kept, end = offset + length; at < end; at++) {
            // A line break in a cell is LF, as it is in CSV.
            if (text[at] != '\r' || at + 1 == end || text[at + 1] != '\n') {
                own[used++] = text[at];
            }
        }
        ends[slot] = used;
    }

    /** Without the blanks around it. Empty for a missing cell. */
    public String text(int slot) {
        return textOf(bytes, starts[slot], ends[slot]);
    }

    static String textOf(byte[] text, int from, int to) {
        String cell = Cells.decode(text, from, to);
        return to > from && text[from] == ELEMENT ? cell : Cells.trim(cell);
    }

    /** Whether the cell is a number in its usual spelling, which is then in {@code number}. */
    public boolean readPlain(int slot, PlainNumber number, boolean mayHavePoint) {
        return number.read(bytes, starts[slot], ends[slot], mayHavePoint);
    }

    public boolean isList(int slot) {
        return ends[slot] > starts[slot] && bytes[starts[slot]] == ELEMENT;
    }

    /** Whether each cell that has a value is in one of these slots. */
    public boolean hasOnly(IntPredicate slots) {
        for (int i = 0; i < filledCount; i++) {
            if (ends[filled[i]] > starts[filled[i]] && !slots.test(filled[i])) {
                return false;
            }
        }
        return true;
    }

    /** The columns that this record names, with or without a value. */
    public List<String> namesInRecord() {
        return namedSlots().stream().mapToObj(names::get).toList();
    }

    public boolean isFilled(int slot) {
        return ends[slot] > starts[slot];
    }

    /** Takes over a cell of another row. */
    void copy(int slot, TableRow from, int fromSlot) throws BadLine {
        set(slot, from.bytes, from.starts[fromSlot], from.ends[fromSlot] - from.starts[fromSlot]);
    }

    /** The elements of a list, or a single value as the only one. */
    List<String> elements(int slot) {
        return isList(slot)
                ? ListCells.split(text(slot), ListCells.USUAL_SEPARATOR)
                : isFilled(slot) ? List.of(text(slot)) : List.of();
    }

    void setList(int slot, List<String> elements) throws BadLine {
        set(slot, "");
        emptyLists.set(slot, elements.isEmpty());
        for (String element : elements) {
            addElement(slot, element.getBytes(UTF_8));
        }
    }

    BitSet namedSlots() {
        BitSet named = (BitSet) mentioned.clone();
        for (int i = 0; i < filledCount; i++) {
            named.set(filled[i]);
        }
        return named;
    }

    /** Whether the cell has been {@link #set} in this record, if only to nothing. */
    public boolean mentions(int slot) {
        return mentioned.get(slot);
    }

    /** Whether the record gives a list here, even an empty one. A null is none. */
    boolean givesList(int slot) {
        return isFilled(slot) || dense || emptyLists.get(slot);
    }

    /** A hash of the names and the values of all cells but one, in whichever order they are. */
    public long hashWithout(int leftOut) {
        long sum = 0;
        for (int i = 0; i < filledCount; i++) {
            int slot = filled[i];
            if (slot != leftOut && isFilled(slot)) {
                long hash = names.get(slot).hashCode();
                for (int at = starts[slot]; at < ends[slot]; at++) {
                    hash = (hash ^ bytes[at]) * EightBytes.FNV_PRIME;
                }
                sum += HashCommon.murmurHash3(hash);
            }
        }
        return sum;
    }
}
