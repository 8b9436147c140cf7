package dev.flinkps.ml.internal.queue;

import java.util.ArrayList;
import java.util.List;

/** Holds the bytes of buffered entries in arrays that are used again, so that the garbage collector does not copy them while they wait. */
public final class Arena {
    private static final int CHUNK_BYTES = 1 << 16;

    /** What the heap needs for a buffered entry besides its bytes. */
    private static final int OVERHEAD_BYTES = 64;

    private final List<byte[]> chunks = new ArrayList<>();
    private int chunksInUse;
    private int usedOfLast = CHUNK_BYTES;
    private long bytes;

    /** The copy is valid until {@link #clear}. */
    public Entry copy(Entry entry, int group) {
        int length = entry.length();
        byte[] into;
        int at = 0;
        if (length > CHUNK_BYTES / 8) {
            into = new byte[length];
        } else {
            if (usedOfLast + length > CHUNK_BYTES) {
                if (chunksInUse++ == chunks.size()) {
                    chunks.add(new byte[CHUNK_BYTES]);
                }
                usedOfLast = 0;
            }
            into = chunks.get(chunksInUse - 1);
            at = usedOfLast;
            usedOfLast += length;
        }
        System.arraycopy(entry.bytes, entry.start, into, at, length);
        Entry copy = new Entry(into, at);
        copy.group = group;
        copy.arrival = bytes;
        bytes += length + OVERHEAD_BYTES;
        return copy;
    }

    public long bytes() {
        return bytes;
    }

    public void clear() {
        chunksInUse = 0;
        usedOfLast = CHUNK_BYTES;
        bytes = 0;
    }
}
