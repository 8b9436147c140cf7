package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.internal.protocol.Values;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.kv.KVProgram;
import dev.flinkps.kv.KVStore;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Half precision, 2-bit pushes and hot rows. */
class TrafficTest {
    private static double bytes(KVPlan<Void> plan, String metric) {
        return Scenario.of(plan).start(1).run().progress().metrics().sum(metric);
    }

    @SeedTest(seeds = 40)
    void twoBitPushesFollowMxnetAndKeepTheirResidualThroughFaults(long seed) {
        ParameterTable table = ParameterTable.dense("t", 1).updatedBy(Updates.add());
        float[] gradients = {0.3f, 0.3f, -1.4f, 0, -0.21f};
        KVProgram<Float> program =
                store -> store.rounds(5, round -> store.emit(store.pushPull(table.all(), gradients[(int) round])[0]));
        // MXNet sends 0, 0.5, -0.5, -0.5 and keeps -0.3, which the last gradient takes past the threshold.
        assertThat(Scenario.of(KVPlan.of(program, table).withTwoBitPushes(table, 0.5f))
                        .withWorkers(1)
                        .withRandomFaults()
                        .start(seed)
                        .run()
                        .outputs())
                .containsExactly(0f, 0.5f, 0f, -0.5f, -1f);
    }

    @Test
    void compressionCutsTheValueBytesOfDensePushes() {
        ParameterTable table = ParameterTable.dense("t", 100, 100);
        KVPlan<Void> plan = KVPlan.of(store -> store.push(table.all(), Programs.ones(10_000)), table);
        assertThat(bytes(plan, KVStore.PUSHED_BYTES)).isEqualTo(80_000);
        assertThat(bytes(plan.withHalfPrecision(table), KVStore.PUSHED_BYTES)).isEqualTo(40_000);
        assertThat(bytes(plan.withTwoBitPushes(table, 1), KVStore.PUSHED_BYTES)).isLessThan(80_000 / 15.0);
    }

    @Test
    void halfPrecisionRoundsToTheNearestEvenAndRefusesOverflow() {
        float[] given = {1, -2.5f, 0.1f, 65_519, 2049, 2051, 0x1p-24f, 0x1p-25f, 0x1.8p-24f, 0x1.ffep-15f};
        assertThat(Values.Half.of(given, "t").floats())
                .containsExactly(1, -2.5f, 0x1.998p-4f, 65_504, 2048, 2052, 0x1p-24f, 0, 0x1p-23f, 0x1p-14f);
        assertThatThrownBy(() -> Values.Half.of(new float[] {-65_520}, "t"))
                .hasMessageContaining("table t is too large for half precision");
    }

    /** Each worker counts its rounds in its own column of one row, so a read shows how stale it is. */
    @SeedTest(seeds = 100)
    void cachedRowsStayWithinTheStalenessBound(long seed) {
        int bound = (int) seed % 4;
        ParameterTable table = ParameterTable.sparse("w", 2);
        KVProgram<Void> program = store -> {
            store.rounds(20, round -> {
                float[] seen = store.pull(table.keys(1));
                assertThat(Math.min(seen[0], seen[1])).isGreaterThanOrEqualTo((int) round - bound);
                store.push(table.keys(1), 1 - store.rank(), store.rank());
            });
            store.waitAll();
            assertThat(store.pull(table.keys(1))[store.rank()]).isEqualTo(20);
        };
        KVPlan<Void> plan = KVPlan.of(program, table)
                .withConsistency(Consistency.staleBy(bound))
                .withHotRows(table, 8);
        assertThat(Scenario.of(plan).withRandomFaults().start(seed).run().row("w", 1))
                .containsExactly(20, 20);
    }

    @Test
    void hotRowsCutThePulledBytesOfHeavyTailedKeys() {
        ParameterTable table = ParameterTable.sparse("w", 4);
        KVProgram<Void> program = store -> store.rounds(
                100,
                round -> store.pull(table.keys(new Random(round * 7919 + store.rank())
                        .doubles(500)
                        .mapToLong(u -> (long) Math.pow(1000, u))
                        .toArray())));
        KVPlan<Void> plan = KVPlan.of(program, table).withConsistency(Consistency.staleBy(4));
        assertThat(bytes(plan.withHotRows(table, 200), KVStore.PULLED_BYTES))
                .isLessThan(0.85 * bytes(plan, KVStore.PULLED_BYTES));
        assertThatThrownBy(() -> bytes(plan.withHotRows(table, 200).withConsistency(Consistency.async()), ""))
                .hasMessageContaining("need a staleness bound");
    }
}
