package dev.flinkps.flink.internal.state;

import dev.flinkps.internal.store.RowStore;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.IntConsumer;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.common.typeutils.base.array.FloatPrimitiveArraySerializer;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** A table's rows as keyed map state, with one Flink key for each shard. */
record KeyedRowStore(MapState<Long, float[]> rows, MapState<Integer, byte[]> blocks, IntConsumer selectShard)
        implements RowStore {
    static KeyedRowStore of(KeyedStateStore state, String table, IntConsumer selectShard) {
        return new KeyedRowStore(
                state.getMapState(new MapStateDescriptor<>(
                        "table " + table, LongSerializer.INSTANCE, FloatPrimitiveArraySerializer.INSTANCE)),
                state.getMapState(new MapStateDescriptor<>(
                        "log " + table, IntSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE)),
                selectShard);
    }

    @Override
    public float @Nullable [] read(int shard, long key) {
        return get(shard, () -> rows.get(key));
    }

    @Override
    public void write(int shard, Map<Long, float[]> changed) {
        run(shard, () -> rows.putAll(changed));
    }

    @Override
    public void delete(int shard, long key) {
        run(shard, () -> rows.remove(key));
    }

    @Override
    public Iterator<Map.Entry<Long, float[]>> scan(int shard) {
        return get(shard, rows::iterator);
    }

    @Override
    public byte @Nullable [] readBlock(int shard, int number) {
        return get(shard, () -> blocks.get(number));
    }

    @Override
    public void writeBlock(int shard, int number, byte[] block) {
        run(shard, () -> blocks.put(number, block));
    }

    @Override
    public void clearBlocks(int shard) {
        run(shard, blocks::clear);
    }

    private void run(int shard, ThrowingRunnable<Exception> action) {
        get(shard, () -> {
            action.run();
            return true;
        });
    }

    private <T> T get(int shard, Callable<T> action) {
        try {
            selectShard.accept(shard);
            return action.call();
        } catch (Exception e) {
            throw new FlinkRuntimeException("The state backend failed on shard " + shard + ".", e);
        }
    }
}
