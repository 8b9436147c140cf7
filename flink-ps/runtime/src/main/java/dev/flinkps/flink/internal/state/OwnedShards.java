package dev.flinkps.flink.internal.state;

import dev.flinkps.flink.internal.job.RunId;
import dev.flinkps.flink.internal.task.LatestAccumulator;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.metric.Progress;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.FloatPrimitiveArraySerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.jspecify.annotations.Nullable;

/** The shards that one subtask holds as keyed state. Each of Flink's key groups is a shard. */
public final class OwnedShards {
    private final AbstractStreamOperator<?> operator;
    private final KeyedStateStore state;
    private final Sharding sharding;
    private final ShardKeys keys;
    private final int subtask;
    private final LatestAccumulator<Progress> latest = LatestAccumulator.ofProgress();
    private final LatestAccumulator<Progress> restored = LatestAccumulator.ofProgress();

    public OwnedShards(AbstractStreamOperator<?> operator, KeyedStateStore state, String loop) {
        this.operator = operator;
        this.state = state;
        TaskInfo task = operator.getRuntimeContext().getTaskInfo();
        sharding = new Sharding(task.getMaxNumberOfParallelSubtasks(), task.getNumberOfParallelSubtasks());
        subtask = task.getIndexOfThisSubtask();
        keys = new ShardKeys(sharding.shards());
        if (subtask == 0) {
            operator.getRuntimeContext().addAccumulator(LatestAccumulator.progressOf(loop), latest);
            operator.getRuntimeContext().addAccumulator(LatestAccumulator.restoredOf(loop), restored);
        }
    }

    public int first() {
        return sharding.firstShard(subtask);
    }

    /** The first shard that is the next subtask's. */
    public int end() {
        return sharding.firstShard(subtask + 1);
    }

    /** Points all keyed state at this shard. */
    public void select(int shard) {
        // Cold reads come sorted by shard, and Flink would hash and serialize the key for each.
        if (!Objects.equals(operator.getCurrentKey(), keys.of(shard))) {
            operator.setCurrentKey(keys.of(shard));
        }
    }

    public ServerTables tables(ServerPlan plan, long cacheBytes) {
        return new ServerTables(
                plan, sharding, subtask, cacheBytes, table -> KeyedRowStore.of(state, table, this::select));
    }

    /**
     * The run's id, which only the owner of shard 0 knows. Flink drops the state of a subtask that has ended, and then nobody does.
     *
     * @param written what each checkpoint of a running subtask sets
     */
    public @Nullable String settleRun(RunId run, boolean isRestored, ValueState<?> written) throws IOException {
        if (subtask > 0) {
            return null;
        }
        select(0);
        return isRestored && written.value() == null ? null : run.settleIn(state);
    }

    /** Brings row 0 of each named table up to its total of shifts. Its shard remembers the total that the row has. */
    public void shift(ServerTables tables, Map<String, float[]> totals, boolean isRestored) throws IOException {
        for (TableShard table : tables.all()) {
            float[] total = totals.get(table.shape().name());
            if (total == null || table.sharding().serverOf(0) != subtask) {
                continue;
            }
            ValueState<float[]> stored = state.getState(new ValueStateDescriptor<>(
                    "shift of " + table.shape().name(), FloatPrimitiveArraySerializer.INSTANCE));
            select(table.sharding().shardOf(0));
            float[] had = Arrays.copyOf(Objects.requireNonNullElse(stored.value(), new float[0]), total.length);
            stored.update(total);
            if (isRestored && !Arrays.equals(had, total)) {
                float[] row = table.read(new long[] {0}, new int[1]);
                for (int column = 0; column < Math.min(row.length, total.length); column++) {
                    row[column] += total[column] - had[column];
                }
                table.load(0, row);
            }
        }
    }

    /** Tells the job's client. */
    public void report(Progress progress) {
        latest.add(progress);
    }

    public void reportRestored(Progress progress) {
        restored.add(progress);
        latest.add(progress);
    }
}
