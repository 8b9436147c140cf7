package dev.flinkps.internal.publish;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The chunks of one version, or of several that were merged. A small layer stays on the heap, and a large one lies in mapped files.
 * Nothing is added once it is sealed.
 */
final class Layer {
    private static final long MOST_HEAP_BYTES =
            Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 64);

    private final Map<String, TableRows> tables = new HashMap<>();
    private final LongOpenHashSet places = new LongOpenHashSet();
    private final List<byte[]> onHeap = new ArrayList<>();
    private final List<TableRows.Page> pagesOnHeap = new ArrayList<>();
    private long heapBytes;
    private long bytes;

    void add(Chunk chunk) {
        if (places.add(chunk.place())) {
            pagesOnHeap.add(tables.computeIfAbsent(chunk.table(), unused -> new TableRows())
                    .add(chunk));
            onHeap.add(chunk.bytes());
            bytes += chunk.bytes().length;
            heapBytes += chunk.bytes().length;
            if (heapBytes > MOST_HEAP_BYTES) {
                spill();
            }
        }
    }

    private void spill() {
        ByteBuffer file = Spill.of(onHeap);
        int at = 0;
        for (TableRows.Page page : pagesOnHeap) {
            page.bytes = file.slice(at, page.bytes.limit()).order(ByteOrder.LITTLE_ENDIAN);
            at += page.bytes.limit();
        }
        onHeap.clear();
        pagesOnHeap.clear();
        heapBytes = 0;
    }

    /** Indexes the rows, which can be read from then on. */
    Layer sealed() {
        boolean isLarge = bytes > MOST_HEAP_BYTES;
        if (isLarge && heapBytes > 0) {
            spill();
        }
        tables.values().forEach(table -> table.index(isLarge));
        return this;
    }

    @Nullable
    TableRows table(String name) {
        return tables.get(name);
    }

    Set<String> tables() {
        return tables.keySet();
    }

    int chunks() {
        return places.size();
    }

    long bytes() {
        return bytes;
    }
}
