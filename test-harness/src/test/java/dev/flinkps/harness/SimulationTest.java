package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.table.NonFinite;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.TrainingPlan;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulationTest {
    @SeedTest(seeds = 240)
    void countsAndEpochsStayExactInEveryModeAndFeed(long seed) {
        Feed feed = List.of(Feed.values()).get((int) seed % 4);
        TrainingPlan<Long, Long> plan = Jobs.counting(Jobs.MODES.get((int) seed % 3));
        int passes = feed == Feed.DATASET ? 2 : 1;
        plan = plan.withEpochs(passes).withRoundsPerEpoch(feed == Feed.DATASET ? 0 : (int) seed % 5);
        Outcome<Long> outcome = Scenario.of(plan, Jobs.keys(130, 0, 70))
                .withWorkers(3)
                .withFeed(feed)
                .withRandomFaultsAndRescaling()
                .start(seed)
                .run();
        assertThat(outcome.rows("w").values())
                .hasSize(100)
                .allSatisfy(row -> assertThat(row).containsExactly(2 * passes));
        assertThat(outcome.progress().recentEpochs().stream()
                        .mapToLong(Epoch::examples)
                        .sum())
                .isEqualTo(200L * passes);
    }

    @SeedTest(seeds = 50)
    void faultsChangeNoBitOfASynchronousModel(long seed) {
        Scenario<Long, Void> scenario = Scenario.of(Jobs.mixing(Consistency.synchronous()), Jobs.keys(120, 33, 80))
                .withWorkers(3);
        assertThat(scenario.withFeed(seed % 2 == 0 ? Feed.DATASET : Feed.STREAM)
                        .withRandomFaults()
                        .start(seed)
                        .run()
                        .modelSha256())
                .isEqualTo(scenario.start(0).run().modelSha256());
    }

    @Test
    void theSeedAloneDecidesAnAsyncRun() {
        Scenario<Long, Void> scenario = Scenario.of(Jobs.mixing(Consistency.async()), Jobs.keys(200, 200))
                .withRandomFaults();
        assertThat(scenario.start(1).run().modelSha256())
                .isEqualTo(scenario.start(1).run().modelSha256())
                .isNotEqualTo(scenario.start(2).run().modelSha256());
    }

    @SeedTest(seeds = 30)
    void eachWorkerIsCalledOnceAtEachEpochsEnd(long seed) {
        Outcome<Long> outcome = Scenario.of(
                        Jobs.counting(Jobs.MODES.get((int) seed % 3)).withEpochs(3), Jobs.keys(70, 30))
                .withRandomFaults()
                .start(seed)
                .run();
        assertThat(outcome.outputs()).containsExactlyInAnyOrder(70L, 70L, 70L, 30L, 30L, 30L);
        assertThat(outcome.progress().recentEpochs())
                .hasSize(3)
                .allSatisfy(epoch -> assertThat(epoch.metrics().mean("key")).isEqualTo(49.5));
    }

    @SeedTest(seeds = 9)
    void aStreamsEpochsAreCutAtExactRounds(long seed) {
        Outcome<Long> outcome = Scenario.of(
                        Jobs.counting(Jobs.MODES.get((int) seed % 3)).withRoundsPerEpoch(3), Jobs.keys(50, 50))
                .withFeed(Feed.STREAM)
                .start(seed)
                .run();
        assertThat(outcome.progress().recentEpochs())
                .extracting(Epoch::examples)
                .containsExactly(42L, 42L, 16L);
    }

    @ParameterizedTest
    @CsvSource({"bsp,1", "ssp:0,1", "ssp:2,3", "ssp:5,6", "async,20"})
    void aWorkerRunsAheadOfAStragglerByExactlyTheBound(String mode, long clock) {
        Simulation<Float> run = Scenario.of(
                        Jobs.toKeySeven(Jobs.COUNTS, 1).withConsistency(Consistency.parse(mode)), Jobs.ones(20, 20))
                .start(1);
        run.hold(message -> message.kind() == Message.Kind.REPLY && message.worker() == 1)
                .runFor(Duration.ofSeconds(10));
        assertThat(run.clock(0)).isEqualTo(clock);
    }

    @Test
    void batchesGrowWithTheRounds() {
        TrainingPlan<Long, Long> plan = Jobs.counting(Consistency.synchronous()).withBatchesGrowingTo(300);
        assertThat(LongStream.of(0, 16, 32, 64, Long.MAX_VALUE).map(plan::batchSize))
                .containsExactly(128L, 181L, 256L, 300L, 300L);
        Scenario<Long, Long> scenario = Scenario.of(
                        plan,
                        Jobs.keys(IntStream.range(0, 50).map(plan::batchSize).sum()))
                .withWorkers(1);
        assertThat(scenario.withRandomFaults().start(1).run().progress().rounds())
                .isEqualTo(50);
    }

    @Test
    void aPushThatIsNotFiniteFailsTheJobOrIsCountedAndSkipped() {
        Dataset<Long> input = Jobs.values(new long[] {1, Long.MAX_VALUE}, new long[] {0, 1});
        assertThatThrownBy(() -> Scenario.of(Jobs.toKeySeven(Jobs.COUNTS, 0x1p100f), input)
                        .start(1)
                        .run())
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("table w, key 7 in round 1");
        Outcome<Float> skipping = Scenario.of(Jobs.toKeySeven(Jobs.COUNTS.onNonFinite(NonFinite.SKIP), 0x1p100f), input)
                .start(1)
                .run();
        assertThat(skipping.row("w", 7)).containsExactly(0x1p101f);
        assertThat(skipping.progress().metrics().count(Metrics.SKIPPED_PUSHES)).isEqualTo(1);
    }

    @Test
    void assignKeepsTheHighestWorkersLastPush() {
        TrainingPlan<Long, Float> plan =
                Jobs.toKeySeven(Jobs.COUNTS.updatedBy(Updates.assign()), 1).withBatchSize(2);
        assertThat(Scenario.of(plan, Jobs.values(new long[] {1, 2}, new long[] {3, -4}))
                        .start(1)
                        .run()
                        .row("w", 7))
                .containsExactly(-4);
    }
}
