package dev.flinkps.update;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.store.CacheBudget;
import dev.flinkps.internal.store.MemoryRowStore;
import dev.flinkps.internal.store.RowStore;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class UpdatesTest {
    static Stream<Arguments> referenceValues() {
        return Stream.of(
                Arguments.of(
                        Updates.sgd(Schedule.constant(0.1), 0.01), 1, new double[] {0.9490000, 1.0480510, 0.8470029}),
                Arguments.of(Updates.momentum(0.1, 0.9), 1, new double[] {0.9500000, 1.0050000, 0.8545000}),
                Arguments.of(Updates.nesterov(0.1, 0.9), 1, new double[] {0.9050000, 1.0545000, 0.7190500}),
                Arguments.of(Updates.adagrad(0.1), 1, new double[] {0.9000000, 0.9894427, 0.9021556}),
                Arguments.of(Updates.rmsprop(0.1), 1, new double[] {0.0000002, 0.8953231, 0.0212040}),
                Arguments.of(Updates.adam(0.1), 1, new double[] {0.9000000, 0.9366104, 0.8946448}),
                Arguments.of(Updates.adamW(0.1, 0.01), 1, new double[] {0.8990000, 0.9347114, 0.8918111}),
                Arguments.of(Updates.ftrl(0.1, 1, 0.1, 1), 0, new double[] {-0.025, 0.0110680, -0.0420092}),
                Arguments.of(Updates.add(), 1, new double[] {1.5, 0.5, 2.5}),
                Arguments.of(Updates.assign(), 1, new double[] {0.5, -1, 2}));
    }

    private static TableShard shard(UpdateFunction update, int width, float start, RowStore store) {
        ParameterTable table =
                ParameterTable.sparse("w", width).updatedBy(update).initializedBy(Initializer.constant(start));
        TableShard shard = new TableShard(table, 0, store, new Sharding(4, 1), 0, new CacheBudget(1 << 20));
        shard.preload(0, 0, 0);
        return shard;
    }

    private static float[] push(TableShard shard, float... values) {
        shard.apply(List.of(new TableShard.Pushed(new RowBatch(new long[] {7}, values))), 0);
        return shard.read(new long[] {7}, new int[1]);
    }

    /** The optimizers' values are PyTorch 2.7's in float64, and FTRL's follow from its formula. */
    @ParameterizedTest
    @MethodSource("referenceValues")
    void eachColumnMatchesTheReferenceWithTheRowReloadedAfterEveryStep(
            UpdateFunction update, int start, double[] expected) {
        RowStore store = new MemoryRowStore();
        float[] gradients = {0.5f, -1, 2};
        for (int step = 0; step < 3; step++) {
            TableShard shard = shard(update, 3, start, store);
            float[] row = push(shard, gradients[step], 9, gradients[step]);
            shard.flush();
            assertThat((double) row[0]).isCloseTo(expected[step], within(2e-7));
            assertThat(row[2]).isEqualTo(row[0]);
        }
    }

    @Test
    void ftrlKeepsAValueThatItDidNotTrain() {
        TableShard shard = shard(Updates.ftrl(0.1, 1, 0.1, 1), 1, 0, new MemoryRowStore());
        shard.load(7, new float[] {-0.75f});
        assertThat(push(shard, 0)[0]).isCloseTo(-0.75f, within(1e-6f));
    }

    @Test
    void anUpdateThatOverflowsNamesTableAndKey() {
        TableShard shard = shard(Updates.add(), 1, Float.MAX_VALUE, new MemoryRowStore());
        assertThatThrownBy(() -> push(shard, Float.MAX_VALUE))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("table w, key 7");
    }

    @Test
    void soDoesASlotThatOverflows() {
        TableShard shard = shard(Updates.adagrad(0.1), 1, 0, new MemoryRowStore());
        assertThatThrownBy(() -> push(shard, 1e21f)).hasMessageContaining("table w, key 7");
    }

    @Test
    void aFunctionCannotReachPastItsOwnRow() {
        TableShard shard = shard(row -> row.setSlot(0, 1), 1, 0, new MemoryRowStore());
        assertThatThrownBy(() -> push(shard, 1))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith("Table w has no slot 0: there are 0");
    }

    @Test
    void schedulesFollowTheirFormulas() {
        assertThat(Schedule.stepDecay(0.1, 2, 0.1).rate(1)).isEqualTo(0.1);
        assertThat(Schedule.stepDecay(0.1, 2, 0.1).rate(5)).isCloseTo(0.001, within(1e-12));
        assertThat(Schedule.inverseSqrt(1, 10).rate(30)).isEqualTo(0.5);
        assertThat(Schedule.cosine(1, 0.2, 10).rate(5)).isCloseTo(0.6, within(1e-12));
        assertThat(Schedule.cosine(1, 0.2, 10).rate(500)).isCloseTo(0.2, within(1e-12));
        assertThat(Schedule.constant(1).withWarmUp(4).rate(0)).isEqualTo(0.25);
    }

    @Test
    void badSettingsAreNamed() {
        assertThatThrownBy(() -> Updates.sgd(Double.NaN)).hasMessageContaining("learning rate");
        assertThatThrownBy(() -> Updates.momentum(0.1, 1)).hasMessageContaining("momentum");
    }
}
