package dev.flinkps.ml.labels;

import java.io.IOException;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.jspecify.annotations.Nullable;

/** Keeps pages in Flink's keyed state, under one made-up key for each key group. So they move with their ids when a job is rescaled. */
final class KeyedPages implements IdPages {
    private final AbstractStreamOperator<?> operator;
    private final MapState<Long, byte[]> state;
    private final int allGroups;
    private final int firstGroup;
    private final String[] keys;

    KeyedPages(AbstractStreamOperator<?> operator, String name) {
        this.operator = operator;
        state = operator.getKeyedStateStore()
                .getMapState(new MapStateDescriptor<>(
                        name, Types.LONG, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
        TaskInfo task = operator.getRuntimeContext().getTaskInfo();
        allGroups = task.getMaxNumberOfParallelSubtasks();
        KeyGroupRange own = KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
                allGroups, task.getNumberOfParallelSubtasks(), task.getIndexOfThisSubtask());
        firstGroup = own.getStartKeyGroup();
        keys = new String[own.getNumberOfKeyGroups()];
        // Checkpoints depend on this choice: a group's key is the lowest number that falls into it.
        for (int number = 0, found = 0; found < keys.length; number++) {
            String key = Integer.toString(number);
            int group = groupOf(key);
            if (group >= 0 && group < keys.length && keys[group] == null) {
                keys[group] = key;
                found++;
            }
        }
    }

    /** A key that Flink sends to this subtask, and to the one of the same index in an operator of the same parallelism. */
    String ownKey() {
        return keys[0];
    }

    @Override
    public int groups() {
        return keys.length;
    }

    @Override
    public int groupOf(String id) {
        return KeyGroupRangeAssignment.assignToKeyGroup(id, allGroups) - firstGroup;
    }

    @Override
    public byte @Nullable [] get(int group, long number) throws IOException {
        operator.setCurrentKey(keys[group]);
        try {
            return state.get(number);
        } catch (Exception e) {
            throw new IOException("The join cannot read its state.", e);
        }
    }

    @Override
    public void put(int group, long number, byte[] page) throws IOException {
        operator.setCurrentKey(keys[group]);
        try {
            state.put(number, page);
        } catch (Exception e) {
            throw new IOException("The join cannot write its state.", e);
        }
    }

    @Override
    public void remove(int group, long number) throws IOException {
        operator.setCurrentKey(keys[group]);
        try {
            state.remove(number);
        } catch (Exception e) {
            throw new IOException("The join cannot write its state.", e);
        }
    }
}
