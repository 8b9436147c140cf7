package dev.flinkps.flink.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.internal.placement.Sharding;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShardKeysTest {
    @ParameterizedTest
    @CsvSource({"1, 1", "7, 3", "128, 2", "128, 5", "128, 128", "1000, 33"})
    void flinkSendsEachShardToTheServerThatOwnsIt(int shards, int servers) {
        ShardKeys keys = new ShardKeys(shards);
        Sharding sharding = new Sharding(shards, servers);
        for (int shard = 0; shard < shards; shard++) {
            assertThat(KeyGroupRangeAssignment.assignToKeyGroup(keys.of(shard), shards))
                    .isEqualTo(shard);
            assertThat(KeyGroupRangeAssignment.assignKeyToParallelOperator(keys.of(shard), shards, servers))
                    .isEqualTo(sharding.serverOfShard(shard));
        }
    }

    /** A partial broadcast join has these keys in its state. */
    @ParameterizedTest
    @CsvSource({"128, 1", "128, 5", "1000, 33"})
    void aSubtasksLowestKeyIsTheFirstThatFlinkSendsThere(int shards, int subtasks) {
        Map<Integer, Integer> first = new TreeMap<>();
        for (int key = 0; first.size() < subtasks; key++) {
            first.putIfAbsent(KeyGroupRangeAssignment.assignKeyToParallelOperator(key, shards, subtasks), key);
        }
        first.forEach(
                (subtask, key) -> assertThat(ShardKeys.lowestOf(new TaskInfoImpl("join", shards, subtask, subtasks, 0)))
                        .isEqualTo(key));
    }
}
