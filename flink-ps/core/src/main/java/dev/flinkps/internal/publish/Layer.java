package dev.flinkps.internal.publish;

import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The chunks of one version, or of several that were merged, with an index. Nothing is added once a reader can see it. */
final class Layer {
    static final long ABSENT = -1;

    private final List<Chunk> chunks = new ArrayList<>();
    private final LongOpenHashSet places = new LongOpenHashSet();
    /** For each table and key: the chunk in the high half, and the row in the low. */
    private final Map<String, Long2LongOpenHashMap> index = new HashMap<>();

    private long bytes;

    void add(Chunk chunk) {
        if (places.add(chunk.place())) {
            Long2LongOpenHashMap rows = index.computeIfAbsent(chunk.table(), unused -> new Long2LongOpenHashMap());
            for (int row = chunk.firstRow(), step = chunk.rowBytes(); row < chunk.bytes().length; row += step) {
                rows.put(chunk.key(row), (long) chunks.size() << Integer.SIZE | row);
            }
            chunks.add(chunk);
            bytes += chunk.bytes().length;
        }
    }

    long find(String table, long key) {
        Long2LongOpenHashMap rows = index.get(table);
        return rows == null ? ABSENT : rows.getOrDefault(key, ABSENT);
    }

    float value(long found, int column) {
        Chunk chunk = chunks.get((int) (found >>> Integer.SIZE));
        return chunk.width() == 0 ? 0 : chunk.value((int) found, column);
    }

    /** Leaves the array as it is for an evicted row. */
    void read(long found, int columns, float[] into, int offset) {
        Chunk chunk = chunks.get((int) (found >>> Integer.SIZE));
        if (chunk.width() > 0) {
            chunk.read((int) found, columns, into, offset);
        }
    }

    float[] values(long found) {
        return chunks.get((int) (found >>> Integer.SIZE)).values((int) found);
    }

    Set<String> tables() {
        return index.keySet();
    }

    boolean isEvicted(long found) {
        return chunks.get((int) (found >>> Integer.SIZE)).width() == 0;
    }

    List<Chunk> chunks() {
        return chunks;
    }

    long bytes() {
        return bytes;
    }
}
