package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.harness.internal.junit.Sampled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Schedule;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.TrainingPlan;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class FlinkLoopIT {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    @ParameterizedTest
    @MethodSource("dev.flinkps.harness.Jobs#modesAndFeeds")
    @Sampled(oneIn = 3)
    void unevenInputIsCountedExactlyThroughCrashes(Consistency mode, Feed feed) throws Exception {
        Scenario<Long, Long> scenario = Scenario.of(Jobs.counting(mode), Jobs.keys(4000, 0, 1000))
                .withWorkers(3)
                .withFeed(feed)
                .withFastPull(List.of(Feed.values()).indexOf(feed) % 2 == Jobs.MODES.indexOf(mode) % 2)
                .withCacheBytes(2000);
        Jobs.assertCounts(FLINK.run(scenario, Disturbance.crash(), Disturbance.crash()), 50);
    }

    @ParameterizedTest
    @CsvSource({"DATASET,1,0", "DATASET,2,1000000", "DATASET,3,500", "STREAM,2,500"})
    @Sampled(oneIn = 2)
    void synchronousBitsAreTheSimulatorsWhateverTheServersCacheOrFailures(Feed feed, int servers, long cacheBytes)
            throws Exception {
        Scenario<Long, Void> scenario = Scenario.of(Jobs.mixing(Consistency.synchronous()), Jobs.keys(2001, 1500, 903))
                .withWorkers(3);
        Outcome<Void> real = FLINK.run(
                scenario.withFeed(feed).withServers(servers).withCacheBytes(cacheBytes),
                Disturbance.crash(),
                Disturbance.stopAndRestore(3, 4));
        assertThat(real.modelSha256()).isEqualTo(scenario.start(0).run().modelSha256());
    }

    @ParameterizedTest
    @MethodSource("dev.flinkps.harness.Jobs#modesAndFeeds")
    @Sampled(oneIn = 3)
    void rescalingThroughEachKindOfSavepointKeepsExactCounts(Consistency mode, Feed feed) throws Exception {
        Scenario<Long, Long> scenario =
                Scenario.of(Jobs.counting(mode), Jobs.keys(6000, 4000)).withFeed(feed);
        Jobs.assertCounts(
                FLINK.run(
                        scenario,
                        Disturbance.stopAndRestore(5, 5),
                        Disturbance.drainAndRestore(1, 1),
                        Disturbance.savepointAndRestore(2, 3)),
                100);
    }

    @ParameterizedTest
    @MethodSource("dev.flinkps.harness.KnownFailuresTest#optimizers")
    @Sampled(oneIn = 4)
    void everyOptimizerMatchesTheReferenceThroughRocksDbAndSavepoints(UpdateFunction update, int start, float expected)
            throws Exception {
        Outcome<Float> outcome = FLINK.run(
                KnownFailuresTest.threeSteps(update, start).withFeed(Feed.STREAM),
                Disturbance.stopAndRestore(1, 5),
                Disturbance.stopAndRestore(1, 1));
        assertThat(outcome.rows("w")).containsOnlyKeys(7L);
        assertThat(outcome.row("w", 7)).containsExactly(new float[] {expected}, within(1e-6f));
    }

    @Test
    void aSlowAsyncWorkerStopsInTheMiddleOfItsShare() throws Exception {
        // The harness slows batches until the stop is done. One that came only at the share's end would find no job.
        Scenario<Long, Long> scenario = Scenario.of(Jobs.counting(Consistency.async()), Jobs.keys(10_000))
                .withWorkers(1);
        Jobs.assertCounts(FLINK.run(scenario, Disturbance.stopAndRestore(1, 1), Disturbance.crash()), 100);
    }

    @Test
    void aScheduleGoesOnThroughSavepoints() throws Exception {
        ParameterTable table = Jobs.COUNTS.updatedBy(Updates.sgd(Schedule.stepDecay(0.1, 2, 0.1), 0));
        Scenario<Long, Float> scenario = Scenario.of(Jobs.toKeySeven(table, 1), Jobs.ones(4))
                .withWorkers(1)
                .withFeed(Feed.STREAM);
        Outcome<Float> outcome = FLINK.run(
                scenario,
                Disturbance.stopAndRestore(1, 3),
                Disturbance.stopAndRestore(1, 1),
                Disturbance.drainAndRestore(3, 5));
        assertThat(outcome.row("w", 7)).containsExactly(new float[] {-0.22f}, within(1e-6f));
    }

    @Test
    void aTableWithoutRowsRestoresOntoMoreServers() throws Exception {
        TrainingPlan<Long, Float> onlyReads = TrainingPlan.of(new KnownFailuresTest.Reader(Jobs.COUNTS), Jobs.COUNTS);
        assertThat(FLINK.run(
                                Scenario.of(onlyReads, Jobs.ones(4, 4)).withFeed(Feed.STREAM),
                                Disturbance.stopAndRestore(5, 5))
                        .rows("w"))
                .isEmpty();
    }

    @Test
    void aUsersOwnUpdateFunctionRunsOnTheServers() throws Exception {
        assertThat(FLINK.run(KnownFailuresTest.maximum(Consistency.synchronous()))
                        .outputs())
                .containsExactlyInAnyOrder(0f, 0f, 0f, 9f, 9f, 9f);
    }

    @Test
    void anEmptyInputEndsAndSavesAnEmptyModel() throws Exception {
        assertThat(FLINK.run(Scenario.of(Jobs.counting(Consistency.synchronous()), Jobs.ones(0))
                                .withFeed(Feed.STREAM))
                        .rows("w"))
                .isEmpty();
    }

    @Test
    void twoJobsInOneJvmDoNotShareAFeedbackChannel() throws Exception {
        FutureTask<Outcome<Float>> other =
                new FutureTask<>(() -> FLINK.run(Scenario.of(Jobs.toKeySeven(Jobs.COUNTS, 100), Jobs.ones(5, 5))));
        new Thread(other).start();
        assertThat(FLINK.run(Scenario.of(Jobs.toKeySeven(Jobs.COUNTS, 1), Jobs.ones(5, 5)))
                        .row("w", 7))
                .containsExactly(10);
        assertThat(other.get().row("w", 7)).containsExactly(1000);
    }
}
