package dev.flinkps.internal.store;

import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The store of record for one server's rows of one table. A row's cells are its values, then its slots. */
public interface RowStore {
    float @Nullable [] read(int shard, long key);

    /** The store may keep the arrays, but not the map. */
    void write(int shard, Map<Long, float[]> rows);

    void delete(int shard, long key);

    /** The shard's rows in any order. Nothing is written while it is in use. */
    Iterator<Map.Entry<Long, float[]>> scan(int shard);

    /** A block of the shard's {@link RowLog}. They are numbered from 0, without gaps. */
    byte @Nullable [] readBlock(int shard, int number);

    void writeBlock(int shard, int number, byte[] block);

    void clearBlocks(int shard);
}
