package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.harness.internal.sim.Sabotage;
import dev.flinkps.harness.internal.sim.SimulatedJob;
import dev.flinkps.internal.access.Access;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.Publishing;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Versions in the simulator, whose checker fails on one that is torn, repeated or withdrawn. */
class PublishingTest {
    private static Map<Long, Float> rows(ModelVersion version) {
        Map<Long, Float> rows = new TreeMap<>();
        version.forEachRow("w", (key, values) -> rows.put(key, values[0]));
        return rows;
    }

    private static ModelVersion last(Outcome<?> outcome) {
        return outcome.versions().get(outcome.versions().size() - 1);
    }

    private static Scenario<Long, Long> anyJob(long seed) {
        Random random = new Random(seed * 7919);
        Feed feed = List.of(Feed.values()).get(random.nextInt(4));
        TrainingPlan<Long, Long> plan = Jobs.counting(Jobs.MODES.get(random.nextInt(3)));
        Publishing when = List.of(
                        Publishing.everyRounds(1 + random.nextInt(6)),
                        Publishing.every(Duration.ofMillis(10 + random.nextInt(200))),
                        Publishing.everyEpochs(1))
                .get(random.nextInt(3));
        return (feed == Feed.DATASET
                        ? Scenario.of(plan.withEpochs(3), Jobs.keys(120, 10, 70))
                        : Scenario.of(
                                plan.withRoundsPerEpoch(
                                        random.nextBoolean()
                                                        || Access.ruleOf(when).epochs() > 0
                                                ? 7
                                                : 0),
                                Jobs.keys(360, 30, 210)))
                .withFeed(feed)
                .withWorkers(3)
                .withPublishing(when)
                .withRandomFaultsAndRescaling();
    }

    @SeedTest(seeds = 600)
    void readersSeeOnlyWholeSafeVersionsThroughAnyFault(long seed) {
        Outcome<Long> outcome = anyJob(seed).start(seed).run();
        Jobs.assertCounts(outcome, 6);
        assertThat(rows(last(outcome)).values()).hasSize(100).containsOnly(6f);
    }

    @Test
    void theCheckerCatchesACommitThatDoesNotWaitForItsCheckpoint() {
        Sabotage early = new Sabotage() {
            @Override
            public boolean commitsEarly() {
                return true;
            }
        };
        assertThatThrownBy(() -> LongStream.range(0, 200)
                        .forEach(seed -> new SimulatedJob<>(anyJob(seed).setup, seed, early).runToEnd()))
                .hasMessageContaining("a restore took back");
    }

    @SeedTest(seeds = 9)
    void aVersionHoldsExactlyItsRoundsInEveryMode(long seed) {
        TrainingPlan<Long, Float> plan =
                Jobs.toKeySeven(Jobs.COUNTS, 1).withConsistency(Jobs.MODES.get((int) seed % 3));
        Outcome<Float> outcome = Scenario.of(plan, Jobs.ones(10, 7))
                .withPublishing(Publishing.everyRounds(3))
                .start(seed)
                .run();
        assertThat(outcome.versions()).extracting(ModelVersion::number).containsExactly(1L, 2L, 3L, 4L);
        assertThat(outcome.versions())
                .extracting(version -> version.value("w", 7, 0))
                .containsExactly(6f, 12f, 16f, 17f);
    }

    @SeedTest(seeds = 40)
    void aProgramPublishesAtItsBarriers(long seed) {
        Outcome<Long> outcome = Programs.counting(Jobs.MODES.get((int) seed % 3), 4)
                .withPublishing(Publishing.everyEpochs(1))
                .withRandomFaults()
                .start(seed)
                .run();
        assertThat(outcome.versions())
                .allSatisfy(version -> assertThat(new HashSet<>(
                                new TreeMap<>(rows(version)).tailMap(1L).values()))
                        .singleElement()
                        .isIn(3f, 15f, 27f));
        assertThat(last(outcome).value("w", 0, 0)).isEqualTo(6);
    }

    @SeedTest(seeds = 10)
    void evictedRowsLeaveTheVersionsAtAnyCacheSize(long seed) {
        ParameterTable table = Jobs.COUNTS.admittedAfter(2).evictedAfter(Duration.ofSeconds(1));
        long[] keys = LongStream.range(0, 1500).map(i -> i % 3 == 0 ? 0 : i / 2).toArray();
        Outcome<Float> outcome = Scenario.of(
                        TrainingPlan.of(new LifetimeTest.Seen(table, 0), table).withBatchSize(1), Jobs.values(keys))
                .withWorkers(1)
                .withCacheBytes(seed % 2 == 0 ? 500 : 1 << 20)
                .withPublishing(Publishing.everyRounds(20))
                .start(seed)
                .run();
        assertThat(rows(outcome.versions().get(0))).containsKey(2L);
        assertThat(rows(last(outcome)))
                .doesNotContainKey(2L)
                .containsKeys(outcome.rows("w").keySet().toArray(Long[]::new))
                .hasSizeLessThan(2 * outcome.rows("w").size() + 20);
    }

    /** Records each example as its loss. */
    record Lossy() implements Worker<Long, Void> {
        @Override
        public void request(List<Long> batch, Request request) {}

        @Override
        public void compute(List<Long> batch, Step<Void> step) {
            Rows rows = step.rows(Jobs.COUNTS);
            rows.push(rows.positionOf(step.round()), 0, 1);
            step.record("loss", (double) batch.get(0), 1);
        }
    }

    @Test
    void aRestoreDoesNotGetPastTheGate() {
        Simulation<Void> run = Scenario.of(
                        TrainingPlan.of(new Lossy(), Jobs.COUNTS).withBatchSize(1),
                        Jobs.values(new long[] {1, 1, 1, 9, 9, 9}))
                .withPublishing(Publishing.everyRounds(3).withGate("loss", 5))
                .start(1);
        run.hold(message -> message.kind() == Message.Kind.REPLY && message.round() == 5)
                .runFor(Duration.ofSeconds(5));
        assertThat(run.checkpoint().crash().release().run().versions())
                .extracting(ModelVersion::examples)
                .containsExactly(3L);
    }

    @Test
    void aGateHoldsBadVersionsBackAndLosesNoRow() {
        Outcome<Void> outcome = Scenario.of(
                        TrainingPlan.of(new Lossy(), Jobs.COUNTS).withBatchSize(1),
                        Jobs.values(new long[] {1, 9, 9, 1, 9}))
                .withPublishing(Publishing.everyRounds(1).withGate("loss", 5))
                .start(1)
                .run();
        assertThat(outcome.versions()).extracting(ModelVersion::number).containsExactly(1L, 4L);
        assertThat(rows(last(outcome))).containsOnlyKeys(0L, 1L, 2L, 3L);
    }
}
