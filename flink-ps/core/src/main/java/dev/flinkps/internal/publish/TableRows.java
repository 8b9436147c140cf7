package dev.flinkps.internal.publish;

import it.unimi.dsi.fastutil.HashCommon;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** The rows that a {@link Layer} has of one table, with an index by their keys. A <em>place</em> is a page's number and an offset in it. */
final class TableRows {
    static final long ABSENT = -1;

    /** A slot has a place below some bits of its key's hash, which spare it a look at most other rows. No place is 0. */
    private static final int OFFSET_BITS = 26;

    private static final int PLACE_BITS = 52;
    private static final long PLACE_MASK = (1L << PLACE_BITS) - 1;

    /** A buffer holds at most 2 GiB, so the slots lie in several. */
    private static final int PART_BITS = 24;

    private static final int ZEROS = 1 << 16;

    /** A chunk's bytes, wherever they are. */
    static final class Page {
        ByteBuffer bytes;
        final int width;
        final boolean hasHalves;
        final int firstRow;
        final int rowBytes;

        private Page(Chunk chunk) {
            bytes = ByteBuffer.wrap(chunk.bytes()).order(ByteOrder.LITTLE_ENDIAN);
            width = chunk.width();
            hasHalves = chunk.hasHalves();
            firstRow = chunk.firstRow();
            rowBytes = chunk.rowBytes();
        }

        /** Leaves the array as it is for an evicted row. */
        void read(int row, int from, int count, float[] into, int offset) {
            if (width > 0) {
                Objects.checkFromIndexSize(from, count, width);
                Chunk.readValues(bytes, row, hasHalves, from, count, into, offset);
            }
        }
    }

    final List<Page> pages = new ArrayList<>();
    private long rows;
    private long slots;
    private ByteBuffer[] parts = {};

    Page add(Chunk chunk) {
        Page page = new Page(chunk);
        pages.add(page);
        rows += (page.bytes.limit() - page.firstRow) / page.rowBytes;
        return page;
    }

    void index(boolean offTheHeap) {
        slots = rows + rows / 2 + 1;
        parts = new ByteBuffer[(int) ((slots - 1) >>> PART_BITS) + 1];
        Arrays.setAll(parts, part -> {
            int bytes = Long.BYTES * (int) Math.min(1 << PART_BITS, slots - ((long) part << PART_BITS));
            return (offTheHeap && bytes > ZEROS
                            ? Spill.of(Collections.nCopies(bytes / ZEROS + 1, new byte[ZEROS]))
                            : ByteBuffer.allocate(bytes))
                    .order(ByteOrder.nativeOrder());
        });
        for (int number = 0; number < pages.size(); number++) {
            Page page = pages.get(number);
            for (int row = page.firstRow; row < page.bytes.limit(); row += page.rowBytes) {
                long key = page.bytes.getLong(row);
                long slot = slotOf(key);
                parts[(int) (slot >>> PART_BITS)].putLong(
                        offsetOfSlot(slot),
                        HashCommon.murmurHash3(key) << PLACE_BITS | (long) number << OFFSET_BITS | row);
            }
        }
    }

    private static int offsetOfSlot(long slot) {
        return Long.BYTES * (int) (slot & ((1 << PART_BITS) - 1));
    }

    private long entryAt(long slot) {
        return parts[(int) (slot >>> PART_BITS)].getLong(offsetOfSlot(slot));
    }

    /** The key's slot, or the empty one where it would be. */
    private long slotOf(long key) {
        long hash = HashCommon.murmurHash3(key);
        for (long slot = Math.multiplyHigh(hash >>> 1, 2 * slots); ; slot = slot + 1 == slots ? 0 : slot + 1) {
            long entry = entryAt(slot);
            if (entry == 0
                    || ((entry & ~PLACE_MASK) == hash << PLACE_BITS
                            && pageOf(entry & PLACE_MASK).bytes.getLong(rowOf(entry)) == key)) {
                return slot;
            }
        }
    }

    long find(long key) {
        long entry = entryAt(slotOf(key));
        return entry == 0 ? ABSENT : entry & PLACE_MASK;
    }

    Page pageOf(long place) {
        return pages.get((int) (place >>> OFFSET_BITS));
    }

    static int rowOf(long place) {
        return (int) (place & ((1 << OFFSET_BITS) - 1));
    }
}
