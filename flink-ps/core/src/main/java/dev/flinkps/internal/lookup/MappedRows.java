package dev.flinkps.internal.lookup;

import dev.flinkps.data.BadInputException;
import it.unimi.dsi.fastutil.HashCommon;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Rows of bytes by their keys. Once they are many, they lie in temporary files that are mapped into memory, and take no heap. */
final class MappedRows {
    private static final int MOST_HEAP_BYTES = 4 << 20;
    private static final int LARGEST_PAGE_BYTES = 64 << 20;

    /** A slot is a key, and the place of its row: the page's number plus one, and the offset there. */
    private static final int SLOT_BYTES = 2 * Long.BYTES;

    /** The index is divided by the keys' hashes, since one buffer holds at most 2 GiB. */
    private static final int PARTS = 16;

    private static final int MOST_SLOTS_IN_A_PART = 1 << 26;

    private final List<ByteBuffer> pages = new ArrayList<>(List.of(ByteBuffer.allocate(1 << 12)));
    private final ByteBuffer[] index = new ByteBuffer[PARTS];
    private final int[] sizes = new int[PARTS];
    private final IdentityHashMap<ByteBuffer, FileChannel> files = new IdentityHashMap<>();

    MappedRows() {
        Arrays.setAll(index, part -> ByteBuffer.allocate(16 * SLOT_BYTES));
    }

    private ByteBuffer buffer(int bytes, int mostOnHeap) throws IOException {
        if (bytes <= mostOnHeap) {
            return ByteBuffer.allocate(bytes);
        }
        FileChannel file = FileChannel.open(
                Files.createTempFile("flink-ps-lookups-", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
        files.put(mapped, file);
        return mapped;
    }

    /** A mapping ends only when it is collected, which may take a quiet server weeks. Emptying its file frees the disk now. */
    private void release(ByteBuffer buffer) throws IOException {
        try (FileChannel file = files.remove(buffer)) {
            if (file != null) {
                file.truncate(0);
            }
        }
    }

    /** No row may be read afterwards. */
    void release() throws IOException {
        for (ByteBuffer buffer : List.copyOf(files.keySet())) {
            release(buffer);
        }
    }

    private static long hashOf(long key) {
        return HashCommon.murmurHash3(key);
    }

    private static int partOf(long key) {
        return (int) (hashOf(key) >>> Integer.SIZE) & (PARTS - 1);
    }

    /** The offset of the key's slot, or of the free one that it would get. */
    private static int slotOf(ByteBuffer slots, long key) {
        int mask = slots.capacity() / SLOT_BYTES - 1;
        int slot = (int) hashOf(key) & mask;
        while (slots.getLong(slot * SLOT_BYTES + Long.BYTES) != 0 && slots.getLong(slot * SLOT_BYTES) != key) {
            slot = (slot + 1) & mask;
        }
        return slot * SLOT_BYTES;
    }

    /** Takes the rows of a {@link Segment}. Each replaces an earlier one with its key. */
    void addAll(byte[] rows) throws IOException {
        ByteBuffer page = pages.get(pages.size() - 1);
        if (page.remaining() < rows.length) {
            page = buffer(Math.max(rows.length, Math.min(LARGEST_PAGE_BYTES, 2 * page.capacity())), MOST_HEAP_BYTES);
            pages.add(page);
        }
        int at = page.position();
        page.put(rows);
        for (; at < page.position(); at += Long.BYTES + Integer.BYTES + page.getInt(at + Long.BYTES)) {
            put(page.getLong(at), (long) pages.size() << Integer.SIZE | (at + Long.BYTES));
        }
    }

    private void put(long key, long place) throws IOException {
        int part = partOf(key);
        if (sizes[part] >= index[part].capacity() / SLOT_BYTES / 4 * 3) {
            grow(part);
        }
        int slot = slotOf(index[part], key);
        sizes[part] += index[part].getLong(slot + Long.BYTES) == 0 ? 1 : 0;
        index[part].putLong(slot, key).putLong(slot + Long.BYTES, place);
    }

    private void grow(int part) throws IOException {
        ByteBuffer old = index[part];
        if (old.capacity() / SLOT_BYTES == MOST_SLOTS_IN_A_PART) {
            throw new BadInputException("A lookup table has more than the limit of 800 million rows.");
        }
        ByteBuffer larger = buffer(2 * old.capacity(), MOST_HEAP_BYTES / PARTS);
        for (int at = 0; at < old.capacity(); at += SLOT_BYTES) {
            if (old.getLong(at + Long.BYTES) != 0) {
                larger.put(slotOf(larger, old.getLong(at)), old, at, SLOT_BYTES);
            }
        }
        index[part] = larger;
        release(old);
    }

    byte @Nullable [] get(long key) {
        ByteBuffer slots = index[partOf(key)];
        long place = slots.getLong(slotOf(slots, key) + Long.BYTES);
        if (place == 0) {
            return null;
        }
        ByteBuffer page = pages.get((int) (place >>> Integer.SIZE) - 1);
        byte[] row = new byte[page.getInt((int) place)];
        page.get((int) place + Integer.BYTES, row);
        return row;
    }

    void forEachKey(LongConsumer action) {
        for (ByteBuffer slots : index) {
            for (int at = 0; at < slots.capacity(); at += SLOT_BYTES) {
                if (slots.getLong(at + Long.BYTES) != 0) {
                    action.accept(slots.getLong(at));
                }
            }
        }
    }
}
