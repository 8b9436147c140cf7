package dev.flinkps.flink.internal;

import dev.flinkps.internal.store.RowStore;
import java.util.Iterator;
import java.util.Map;
import java.util.function.IntConsumer;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.FloatPrimitiveArraySerializer;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** A table's rows as keyed map state, with one Flink key for each shard. */
record KeyedRowStore(MapState<Long, float[]> rows, IntConsumer selectShard) implements RowStore {
    static MapStateDescriptor<Long, float[]> descriptor(String table) {
        return new MapStateDescriptor<>(
                "table " + table, LongSerializer.INSTANCE, FloatPrimitiveArraySerializer.INSTANCE);
    }

    @Override
    public float @Nullable [] read(int shard, long key) {
        try {
            selectShard.accept(shard);
            return rows.get(key);
        } catch (Exception e) {
            throw failure(shard, e);
        }
    }

    @Override
    public void write(int shard, Map<Long, float[]> changed) {
        try {
            selectShard.accept(shard);
            rows.putAll(changed);
        } catch (Exception e) {
            throw failure(shard, e);
        }
    }

    @Override
    public Iterator<Map.Entry<Long, float[]>> scan(int shard) {
        try {
            selectShard.accept(shard);
            return rows.iterator();
        } catch (Exception e) {
            throw failure(shard, e);
        }
    }

    private static RuntimeException failure(int shard, Exception cause) {
        return new FlinkRuntimeException("The state backend failed on shard " + shard + ".", cause);
    }
}
