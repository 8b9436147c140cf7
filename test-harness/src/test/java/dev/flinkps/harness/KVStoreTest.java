package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import dev.flinkps.kv.Handle;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.kv.KVProgram;
import dev.flinkps.kv.KVStore;
import dev.flinkps.kv.PullFunction;
import dev.flinkps.metric.Metrics;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.NonFinite;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Partitioner;
import dev.flinkps.update.Schedule;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** The store's semantics, in the simulator. */
class KVStoreTest {
    private static final ParameterTable TABLE = ParameterTable.sparse("w", 1);

    private static <O> Outcome<O> run(int workers, KVPlan<O> plan) {
        return Scenario.of(plan).withWorkers(workers).withServers(3).start(1).run();
    }

    private static List<float[]> alone(KVProgram<float[]> program, ParameterTable... tables) {
        return run(1, KVPlan.of(program, tables)).outputs();
    }

    private static void assertRefused(String message, ThrowingCallable action) {
        assertThatThrownBy(action).isInstanceOf(BadInputException.class).hasMessageContaining(message);
    }

    @SeedTest(seeds = 60)
    void aCustomUpdaterGivesExactValuesAfterABarrier(long seed) {
        Programs.assertDoubled(Programs.doubling(Jobs.MODES.get((int) seed % 3))
                .withRandomFaults()
                .start(seed)
                .run());
    }

    @SeedTest(seeds = 6)
    void allReadWhatAMaximumKept(long seed) {
        ParameterTable table = TABLE.updatedBy(new KnownFailuresTest.Maximum());
        KVProgram<Float> program = store -> {
            store.push(table.keys(7), new float[] {4, 9, 2}[store.rank()]);
            store.barrier();
            store.emit(store.pull(table.keys(7))[0]);
        };
        assertThat(run(3, KVPlan.of(program, table).withConsistency(Jobs.MODES.get((int) seed % 3)))
                        .outputs())
                .containsExactly(9f, 9f, 9f);
    }

    @SeedTest(seeds = 300)
    void everyCallTakesEffectOnceThroughAnyFault(long seed) {
        Programs.assertCounted(
                Programs.counting(Jobs.MODES.get((int) seed % 3), 6)
                        .withRandomFaults()
                        .start(seed)
                        .run(),
                6);
    }

    @SeedTest(seeds = 100)
    void aSynchronousProgramGivesTheSameBitsThroughAnyFault(long seed) {
        assertThat(Programs.mixing(12).withRandomFaults().start(seed).run().modelSha256())
                .isEqualTo(Programs.mixing(12).withServers(1).start(0).run().modelSha256());
    }

    @Test
    void aPushReturnsAtOnceAndItsHandleWaitsForTheServer() {
        KVProgram<String> program = store -> {
            Handle handle = store.push(TABLE.keys(7), 1);
            store.rounds(1, round -> {
                handle.await();
                store.emit("stored");
            });
        };
        Simulation<String> run =
                Scenario.of(KVPlan.of(program, TABLE)).withWorkers(1).start(1);
        run.hold(message -> message.kind() == Message.Kind.PUSH).runFor(Duration.ofSeconds(5));
        assertThat(run.clock(0)).isZero();
        assertThat(run.release().runUntil(now -> now.clock(0) == 1).row("w", 7)).containsExactly(1);
        assertThat(run.run().outputs()).hasSize(1);
    }

    @Test
    void aBarrierWaitsForTheOthersPushes() {
        KVProgram<Float> program = store -> {
            store.push(TABLE.keys(7), 1);
            store.barrier();
            store.emit(store.pull(TABLE.keys(7))[0]);
        };
        Simulation<Float> run = Scenario.of(KVPlan.of(program, TABLE)).start(1);
        run.hold(message -> message.kind() == Message.Kind.PUSH && message.worker() == 1)
                .runFor(Duration.ofSeconds(5));
        assertThat(run.timeline()).doesNotContain("Fetch");
        assertThat(run.release().run().outputs()).containsExactly(2f, 2f);
    }

    @Test
    void aSynchronousPushPullSumsAllWorkersAndUpdatesOnce() {
        ParameterTable table = TABLE.updatedBy(row -> row.setValue(0, row.pushed(0) * row.pushed(0)));
        KVProgram<Float> program = store -> store.emit(store.pushPull(table.keys(1), store.rank() + 1)[0]);
        assertThat(run(3, KVPlan.of(program, table).withConsistency(Consistency.synchronous()))
                        .outputs())
                .containsExactly(36f, 36f, 36f);
    }

    @Test
    void mismatchedBarriersNameWhoIsMissing() {
        KVProgram<Void> skipping = store -> {
            store.barrier();
            if (store.rank() != 1) {
                store.barrier();
            }
        };
        assertRefused(
                "Barrier number 2 does not match: workers 0, 2 are at barrier(); worker 1 is at the end of the program.",
                () -> run(3, KVPlan.of(skipping, TABLE)));
        assertRefused(
                "worker 0 is at barrier(\"a0\"); worker 1 is at barrier(\"a1\")",
                () -> run(2, KVPlan.of(store -> store.barrier("a" + store.rank()), TABLE)));
        KVProgram<Void> spinning = store -> {
            store.rounds(store.rank() * Long.MAX_VALUE, round -> {});
            store.barrier();
        };
        assertRefused(
                "timed out: worker 0 is at barrier(); worker 1 is still running",
                () -> run(2, KVPlan.of(spinning, TABLE).withBarrierTimeout(Duration.ofSeconds(1))));
    }

    @Test
    void anInitSetsOnlyNewRowsAndDuplicatesAreMerged() {
        ParameterTable table = TABLE.updatedBy(Updates.adagrad(Schedule.constant(1), 0));
        assertThat(alone(
                        store -> {
                            store.push(table.keys(1, 1), 3, 1);
                            store.init(table.keys(1, 2), 5, 6);
                            store.init(table.keys(2), 7);
                            store.emit(store.pull(table.keys(2, 1, 2, 3)));
                        },
                        table))
                .containsExactly(new float[] {6, -1, 6, 0});
    }

    @Test
    void aLargeTensorSpreadsOverTheServersAndHidesItsPadding() {
        ParameterTable tensor = ParameterTable.dense("t", 7, 10_001)
                .initializedBy(Initializer.constant(1))
                .updatedBy(row -> {
                    for (int c = 0; c < row.width(); c++) {
                        row.setValue(c, row.value(c) + row.pushed(c) / Math.abs(row.pushed(c)) * row.pushed(c));
                    }
                });
        float[] ramp = new float[70_007];
        IntStream.range(0, ramp.length).forEach(i -> ramp[i] = i % 5 + 1);
        KVProgram<Void> program = store -> {
            assertThat(LongStream.range(0, tensor.rows().orElseThrow())
                            .map(block -> store.serverOf(tensor, block))
                            .distinct())
                    .hasSize(3);
            assertThat(Programs.sum(store.pull(tensor.all(), "norm"))).isEqualTo(70_007);
            assertThat(Programs.sum(store.pull(tensor.all(), "dot", ramp))).isEqualTo(Programs.sum(List.of(ramp)));
            assertThat(store.pushPull(tensor.all(), ramp))
                    .hasSize(70_007)
                    .startsWith(2, 3)
                    .endsWith(6, 2, 3);
            assertThat(store.pull(tensor.range(2, 4)))
                    .hasSize(20_002)
                    .startsWith(4, 5)
                    .endsWith(4, 5);
        };
        KVPlan<Void> plan = KVPlan.of(program, tensor)
                .withPullFunction("norm", PullFunction.squaredNorm())
                .withPullFunction("dot", PullFunction.partialDot());
        assertThat(run(1, plan).rows("t")).hasSize(5);
    }

    @Test
    void pullFunctionsAnswerForEachRowInOrder() {
        ParameterTable table =
                ParameterTable.fixed("w", 100, 3).initializedBy((key, column, random) -> (float) key + column);
        KVProgram<float[]> program = store -> {
            store.pull(table.keys(90, 3, 90), "dot", 1, 0, 2).forEach(store::emit);
            store.pull(table.range(98, 100), "tail").forEach(store::emit);
        };
        KVPlan<float[]> plan = KVPlan.of(program, table)
                .withPullFunction("dot", PullFunction.dot())
                .withPullFunction("tail", PullFunction.columns(1, 3));
        assertThat(run(1, plan).outputs())
                .containsExactly(
                        new float[] {274}, new float[] {13}, new float[] {274}, new float[] {99, 100}, new float[] {
                            100, 101
                        });
    }

    @Test
    void keysLiveWhereThePartitionerSays() {
        ParameterTable ranged = ParameterTable.fixed("a", 96, 1).partitionedBy(Partitioner.range(0, 96));
        ParameterTable custom = ParameterTable.sparse("b", 1).partitionedBy((key, shards) -> key < 0 ? 0 : shards - 1);
        assertThat(alone(
                        store -> store.emit(new float[] {
                            store.serverOf(ranged, 0),
                            store.serverOf(ranged, 48),
                            store.serverOf(ranged, 95),
                            store.serverOf(custom, -5),
                            store.serverOf(custom, 5)
                        }),
                        ranged,
                        custom))
                .containsExactly(new float[] {0, 1, 2, 0, 2});
        ParameterTable broken = custom.partitionedBy((key, shards) -> shards);
        assertRefused(
                "partitioner of table b put key 1 on shard 16",
                () -> alone(store -> store.pull(broken.keys(1)), broken));
    }

    @Test
    void badCallsNameTheirCause() {
        ParameterTable fixed = ParameterTable.fixed("rows", 100, 2);
        ParameterTable tensor = ParameterTable.dense("t", 2, 3);
        assertRefused("Table rows has no row -1: its rows are 0 to 99.", () -> fixed.keys(-1));
        assertRefused("Table rows has no row 100: its rows are 0 to 99.", () -> fixed.keys(100));
        assertRefused("no range from 90 up to 101", () -> fixed.range(90, 101));
        assertRefused("at most 268435456 rows", () -> TABLE.range(Long.MIN_VALUE, Long.MAX_VALUE));
        assertRefused("has 2 values, but 1 were given", () -> alone(store -> store.push(fixed.keys(1), 1), fixed));
        assertRefused("pushed only whole", () -> alone(store -> store.push(tensor.range(0, 1), 1, 2, 3), tensor));
        assertRefused("does not list table rows", () -> alone(store -> store.pull(fixed.all()), tensor));
        assertRefused("no pull function \"f\"", () -> alone(store -> store.pull(fixed.all(), "f"), fixed));
        assertRefused(
                "table w, key 8 in round 0 is NaN",
                () -> alone(store -> store.push(TABLE.keys(7, 8), 1, Float.NaN), TABLE));
        assertRefused("table w, key 7", () -> alone(store -> store.push(TABLE.keys(7, 7), 3e38f, 3e38f), TABLE));
        assertRefused(
                "Table w has no row 7",
                () -> Scenario.of(Jobs.toKeySeven(ParameterTable.fixed("w", 7, 1), 1), Jobs.ones(1))
                        .start(1)
                        .run());
    }

    @Test
    void aPushThatIsNotFiniteCanBeSkipped() {
        ParameterTable table = TABLE.onNonFinite(NonFinite.SKIP);
        Outcome<Void> outcome = run(1, KVPlan.of(store -> store.push(table.keys(7, 8), 1, Float.NaN), table));
        assertThat(outcome.rows("w")).containsOnlyKeys(7L);
        assertThat(outcome.progress().metrics().count(Metrics.SKIPPED_PUSHES)).isEqualTo(1);
    }

    private static final AtomicInteger RUNS = new AtomicInteger();

    @Test
    void aProgramResumesAtTheCheckpointAndSkipsFinishedRounds() {
        RUNS.set(0);
        KVProgram<Void> program = store -> store.rounds(10, round -> {
            RUNS.incrementAndGet();
            store.push(TABLE.keys(7), 1);
            store.pull(TABLE.keys(7));
        });
        Simulation<Void> run =
                Scenario.of(KVPlan.of(program, TABLE)).withWorkers(1).start(1);
        run.hold(message -> message.kind() == Message.Kind.REPLY && message.round() == 6)
                .runFor(Duration.ofSeconds(5));
        assertThat(run.checkpoint().crash().release().run().row("w", 7)).containsExactly(10);
        assertThat(RUNS).as("only round 6 runs twice").hasValue(11);
    }

    private static Simulation<Void> stuck(KVPlan<Void> plan) {
        return Scenario.of(plan)
                .withWorkers(1)
                .start(1)
                .hold(message -> message.kind() == Message.Kind.REPLY && message.round() == 1)
                .runFor(Duration.ofSeconds(5));
    }

    private static void pullInTwoRounds(KVStore<Void> store) throws Exception {
        store.rounds(2, round -> store.pull(TABLE.keys(7)));
    }

    @Test
    void whatCannotResumeSaysWhy() {
        KVProgram<Void> fickle = store -> {
            store.push(TABLE.keys(RUNS.incrementAndGet()), 1);
            pullInTwoRounds(store);
        };
        assertRefused(
                "makes other calls",
                () -> stuck(KVPlan.of(fickle, TABLE))
                        .checkpoint()
                        .crash()
                        .release()
                        .run());
        KVProgram<Void> greedy = store -> {
            store.pull(TABLE.range(0, 1000));
            pullInTwoRounds(store);
        };
        assertRefused(
                "journal limit of 1024 bytes",
                () -> stuck(KVPlan.of(greedy, TABLE).withJournalLimit(1024)).checkpoint());
        assertRefused(
                "on 1 workers, and cannot resume on 2",
                () -> stuck(KVPlan.of(greedy, TABLE)).rescale(2, 2));
    }

    @Test
    void aRestoreUnderAnotherPartitionerIsRefused() {
        RUNS.set(0);
        ParameterTable table = TABLE.partitionedBy((key, shards) -> RUNS.get());
        KVProgram<Void> program = store -> {
            store.push(table.keys(7), 1);
            pullInTwoRounds(store);
        };
        Simulation<Void> run = stuck(KVPlan.of(program, table)).checkpoint();
        RUNS.set(5);
        assertRefused("key 7 of table w on shard 0, but this job's partitioner puts it on shard 5", run::crash);
    }
}
