package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.flink.ParameterServer;
import dev.flinkps.harness.internal.junit.Sampled;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.kv.KVProgram;
import dev.flinkps.model.Model;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Partitioner;
import dev.flinkps.table.Slice;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class KVStoreOnFlinkIT {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    static List<Consistency> modes() {
        return Jobs.MODES;
    }

    @AfterEach
    void noProgramThreadIsLeft() {
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("The program of"));
    }

    @ParameterizedTest
    @MethodSource("modes")
    void aCustomUpdaterGivesExactValuesAfterABarrier(Consistency mode) throws Exception {
        Programs.assertDoubled(FLINK.run(Programs.doubling(mode)));
    }

    @ParameterizedTest
    @MethodSource("modes")
    void everyCallTakesEffectOnceThroughCrashesAndSavepoints(Consistency mode) throws Exception {
        Outcome<Long> outcome = FLINK.run(
                Programs.counting(mode, 400).withFastPull(mode.isSynchronous()),
                Disturbance.crash(),
                Disturbance.stopAndRestore(3, 5),
                Disturbance.savepointAndRestore(3, 1));
        Programs.assertCounted(outcome, 400);
    }

    @Test
    void aSynchronousProgramGivesTheSimulatorsBits() throws Exception {
        assertThat(FLINK.run(Programs.mixing(200), Disturbance.crash(), Disturbance.drainAndRestore(3, 4))
                        .modelSha256())
                .isEqualTo(Programs.mixing(200).start(0).run().modelSha256());
    }

    @Test
    void twoServersInOneProcessAnswerInRequestOrder() throws Exception {
        ParameterTable table = ParameterTable.fixed("w", 100, 1).initializedBy((key, column, random) -> (float) key);
        Scenario<Void, float[]> scenario = Scenario.of(
                        KVPlan.<float[]>of(store -> store.emit(store.pull(table.keys(90, 3, 90, 41))), table))
                .withWorkers(1);
        assertThat(FLINK.run(scenario).outputs()).containsExactly(new float[] {90, 3, 90, 41});
        assertThat(FLINK.run(scenario.withFastPull(false)).outputs()).containsExactly(new float[] {90, 3, 90, 41});
    }

    @SeedTest(seeds = 12)
    @Sampled(oneIn = 4)
    void fastAndOrdinaryPullsAreIdentical(long seed) throws Exception {
        Random random = new Random(seed * 7919);
        long range = 1L << random.nextInt(3, 40);
        List<Partitioner> partitioners = List.of(
                Partitioner.hash(), Partitioner.range(-range, range), (key, shards) -> Math.floorMod(key * 7, shards));
        ParameterTable table = ParameterTable.sparse("w", random.nextInt(1, 6))
                .initializedBy(Initializer.normal(1))
                .updatedBy(Updates.adagrad(0.1))
                .partitionedBy(partitioners.get((int) seed % 3));
        KVProgram<float[]> program = store -> store.rounds(40, round -> {
            Random draw = new Random((seed * 40 + round) * 7919);
            Slice keys = table.keys(draw.longs(draw.nextInt(300), -range, range)
                    .map(key -> key >> draw.nextInt(40))
                    .toArray());
            float[] values = store.pull(keys);
            store.emit(values.clone());
            store.emit(store.pushPull(keys, values));
            // A reply that shared memory with the server or the journal would now be spoilt.
            Arrays.fill(values, Float.NaN);
        });
        KVPlan<float[]> plan = random.nextBoolean()
                ? KVPlan.of(program, table)
                : KVPlan.of(program, table).withHalfPrecision(table);
        Scenario<Void, float[]> scenario = Scenario.of(plan).withWorkers(1).withServers(random.nextInt(1, 7));
        assertThat(FLINK.run(scenario).outputs())
                .hasSize(80)
                .containsExactlyElementsOf(
                        FLINK.run(scenario.withFastPull(false)).outputs())
                .containsExactlyElementsOf(
                        scenario.withServers(1).start(seed).run().outputs());
    }

    @Test
    void aTensorIsSavedWithItsShapeAndWarmStartsOnOtherServers(@TempDir Path folder) throws Exception {
        ParameterTable tensor = ParameterTable.dense("t", 3, 11_111);
        KVPlan<Void> plan = KVPlan.of(store -> store.push(tensor.all(), Programs.ones(33_333)), tensor);
        StreamExecutionEnvironment env = FLINK.environment();
        ParameterServer.on(env).servers(3).saveTo(folder + "/a").run(plan);
        env.execute();
        ParameterServer.on(env)
                .warmStartFrom(folder + "/a")
                .saveTo(folder + "/b")
                .run(plan);
        env.execute();
        assertThat(Model.open(folder.resolve("b")).shape("t")).containsExactly(3, 11_111);
        assertThat(Model.open(folder.resolve("b")).tensor("t")).hasSize(33_333).containsOnly(4);
    }
}
