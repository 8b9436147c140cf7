package dev.flinkps.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.table.ParameterTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyOrderTest {
    /** The smaller cache fills up, and evicts, after its rows have been sorted. */
    @ParameterizedTest
    @ValueSource(longs = {1 << 24, 400_000})
    void rowsKeepTheirValuesWhileTheyAreSortedBetweenPullAndPush(long cacheBytes) {
        TableShard table = new TableShard(
                ParameterTable.sparse("counts", 1),
                0,
                new MemoryRowStore(),
                new Sharding(4, 1),
                0,
                new CacheBudget(cacheBytes));
        Random random = new Random(1);
        Map<Long, Float> expected = new HashMap<>();
        for (int round = 0; round < 100; round++) {
            long[] keys = random.longs(2000, 0, 5000 + 200L * round).distinct().toArray();
            int[] hints = new int[keys.length];
            float[] values = table.read(keys, hints);
            table.read(new long[] {1, round == 99 ? -1 : 2}, new int[2]);
            for (int i = 0; i < keys.length; i++) {
                assertThat(values[i]).isEqualTo(expected.merge(keys[i], 1f, Float::sum) - 1);
                values[i] = 1;
            }
            table.apply(List.of(new TableShard.Pushed(new RowBatch(keys, values), hints)), round);
        }
        Map<Long, Float> stored = new HashMap<>();
        table.forEachRow((key, cells) -> stored.put(key, cells[0]));
        assertThat(stored).isEqualTo(expected);
    }
}
