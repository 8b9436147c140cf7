package dev.flinkps.internal.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.shards.RunTotals;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.MemoryRowStore;
import dev.flinkps.internal.store.RowStore;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestoredTablesTest {
    private static final ParameterTable A = ParameterTable.sparse("a", 1);
    private static final ParameterTable B = ParameterTable.sparse("b", 1);

    private final Map<String, RowStore> stores = new HashMap<>();

    private ServerTables tables(long cacheBytes, ParameterTable... tables) {
        ServerPlan plan =
                new ServerPlan(List.of(tables), Consistency.synchronous(), 0, 0, false, Map.of(), epochs -> false);
        return new ServerTables(
                plan,
                new Sharding(4, 1),
                0,
                cacheBytes,
                name -> stores.computeIfAbsent(name, unused -> new MemoryRowStore()));
    }

    private static void push(TableShard table, int rows, float value) {
        float[] cells = new float[rows * table.shape().pushWidth()];
        Arrays.fill(cells, value);
        table.apply(
                List.of(new TableShard.Pushed(
                        new RowBatch(LongStream.range(0, rows).toArray(), cells))),
                0);
    }

    private static void restore(ServerTables from, ServerTables to, boolean resetsSlots) {
        from.flush();
        ServerCheckpoint.restore(new ServerCheckpoint(0, 0, List.of(), new RunTotals()).write(from), to, resetsSlots);
    }

    @Test
    void aLargeFirstTableLeavesTheNextItsShareOfTheCache() {
        ServerTables before = tables(1 << 20, A, B);
        push(before.all().get(0), 5000, 1);
        push(before.all().get(1), 100, 1);
        ServerTables after = tables(20_000, A, B);
        restore(before, after, false);
        push(after.all().get(1), 100, 1);
        assertThat(after.all().get(1).storeReads()).isZero();
    }

    /** With a small cache the rows are entries of their own, and otherwise in the log. */
    @ParameterizedTest
    @ValueSource(longs = {500, 1 << 20})
    void anotherOptimizerStartsFromTheValuesWithFreshSlots(long cacheBytes) {
        ParameterTable admitting = A.admittedAfter(2);
        ServerTables before = tables(cacheBytes, admitting.updatedBy(Updates.adam(1)));
        push(before.all().get(0), 100, 2);
        ServerTables after = tables(cacheBytes, admitting.updatedBy(Updates.momentum(1, 0.5)));
        assertThatThrownBy(() -> restore(before, after, false)).hasMessageContaining("resetSlots(true)");
        restore(before, after, true);
        push(after.all().get(0), 100, 1);
        List<Float> values = new ArrayList<>();
        after.all().get(0).forEachRow((key, cells) -> values.add(cells[0]));
        // Adam's first step is its rate, and that of momentum its gradient.
        assertThat(values).hasSize(100).allMatch(value -> Math.abs(value + 2) < 1e-5);
    }
}
