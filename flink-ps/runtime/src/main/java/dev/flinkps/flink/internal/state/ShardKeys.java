package dev.flinkps.flink.internal.state;

import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.ToServer;
import java.util.Arrays;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** For each shard, the Flink key that falls into the key group of the same number. */
public final class ShardKeys implements KeySelector<Addressed<ToServer>, Integer> {
    private static final long serialVersionUID = 1L;

    private final int[] keys;

    public ShardKeys(int shards) {
        keys = new int[shards];
        Arrays.fill(keys, -1);
        int found = 0;
        for (int key = 0; found < shards; key++) {
            int group = KeyGroupRangeAssignment.assignToKeyGroup(key, shards);
            if (keys[group] < 0) {
                keys[group] = key;
                found++;
            }
        }
    }

    public Integer of(int shard) {
        return keys[shard];
    }

    /** The lowest key that Flink sends to this subtask. */
    public static int lowestOf(TaskInfo task) {
        Sharding sharding = new Sharding(task.getMaxNumberOfParallelSubtasks(), task.getNumberOfParallelSubtasks());
        int subtask = task.getIndexOfThisSubtask();
        return Arrays.stream(
                        new ShardKeys(sharding.shards()).keys,
                        sharding.firstShard(subtask),
                        sharding.firstShard(subtask + 1))
                .min()
                .orElseThrow();
    }

    @Override
    public Integer getKey(Addressed<ToServer> message) {
        return of(message.target());
    }
}
