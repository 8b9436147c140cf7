package dev.flinkps.ml.internal.features;

import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/** Keeps each shard's pages in Flink's keyed state under its number, so that they move with it when a job is rescaled. */
final class KeyedShards implements ShardStore {
    private final AbstractStreamOperator<?> operator;
    private final MapState<Long, byte[]> state;
    private final int[] shards;

    KeyedShards(AbstractStreamOperator<?> operator, String name) {
        this.operator = operator;
        state = operator.getKeyedStateStore()
                .getMapState(new MapStateDescriptor<>(
                        name, Types.LONG, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
        TaskInfo task = operator.getRuntimeContext().getTaskInfo();
        shards = IntStream.range(0, Block.SHARDS)
                .filter(shard -> task.getIndexOfThisSubtask()
                        == KeyGroupRangeAssignment.assignKeyToParallelOperator(
                                shard, task.getMaxNumberOfParallelSubtasks(), task.getNumberOfParallelSubtasks()))
                .toArray();
    }

    @Override
    public int groups() {
        return shards.length;
    }

    @Override
    public int groupOf(int shard) {
        return Math.max(-1, Arrays.binarySearch(shards, shard));
    }

    private <T extends @Nullable Object> T in(int group, SupplierWithException<T, Exception> access)
            throws IOException {
        operator.setCurrentKey(shards[group]);
        try {
            return access.get();
        } catch (IOException | RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IOException("The state of the features cannot be used.", e);
        }
    }

    @Override
    public byte @Nullable [] get(int group, long number) throws IOException {
        return in(group, () -> state.get(number));
    }

    @Override
    public void put(int group, long number, byte[] page) throws IOException {
        var unused = in(group, () -> {
            state.put(number, page);
            return true;
        });
    }

    @Override
    public void remove(int group, long number) throws IOException {
        var unused = in(group, () -> {
            state.remove(number);
            return true;
        });
    }

    @Override
    public void sift(int group, Sieve sieve) throws IOException {
        for (Iterator<Map.Entry<Long, byte[]>> pages = in(group, state::iterator); pages.hasNext(); ) {
            Map.Entry<Long, byte[]> page = pages.next();
            if (!sieve.keeps(page.getKey(), page.getValue())) {
                pages.remove();
            }
        }
    }
}
