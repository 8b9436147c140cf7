package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.harness.internal.junit.Sampled;
import dev.flinkps.model.Model;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ReplayTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final Dataset<Long> INPUT = Jobs.keys(1500, 1200, 403);

    @TempDir
    Path folder;

    private Path trace() {
        return folder.resolve("trace");
    }

    @ParameterizedTest
    @MethodSource("dev.flinkps.harness.Jobs#modesAndFeeds")
    @Sampled(oneIn = 3)
    void aRunThatCrashedAndWasStoppedReplaysToItsBits(Consistency mode, Feed feed) throws Exception {
        TrainingPlan<Long, Void> plan = feed == Feed.DATASET
                ? Jobs.mixing(mode).withEpochs(2)
                : Jobs.mixing(mode).withRoundsPerEpoch(50);
        Outcome<Void> real = FLINK.record(
                Scenario.of(plan, INPUT).withWorkers(3).withFeed(feed),
                trace(),
                Disturbance.crash(),
                Disturbance.drainAndRestore(3, 2),
                Disturbance.stopAndRestore(3, 2));
        Outcome<Void> replayed = Replay.of(trace(), plan, INPUT).run();
        assertThat(replayed.modelSha256()).isEqualTo(real.modelSha256());
        assertThat(replayed.progress().recentEpochs()).isEqualTo(real.progress().recentEpochs());
    }

    @Test
    void workerStateAndOutputsAreReplayedToo() throws Exception {
        TrainingPlan<Long, Long> plan = Jobs.counting(Consistency.async()).withEpochs(2);
        FLINK.record(Scenario.of(plan, Jobs.keys(70, 30)), trace());
        assertThat(Replay.of(trace(), plan, Jobs.keys(70, 30)).run().outputs()).containsExactly(70L, 30L, 70L, 30L);
    }

    @Test
    void aReplayStopsAtARoundAndListsWhatTouchedAKey() throws Exception {
        TrainingPlan<Long, Float> plan = Jobs.toKeySeven(Jobs.COUNTS, 1);
        Dataset<Long> input = Jobs.values(new long[] {1, 500, 3}, new long[] {10});
        FLINK.record(Scenario.of(plan, input), trace());
        List<Replay.Update> updates = new ArrayList<>();
        assertThat(Replay.of(trace(), plan, input)
                        .watchWithExamples("w", 7, (update, examples) -> updates.add(update))
                        .stopAtRound(2)
                        .run()
                        .row("w", 7))
                .containsExactly(511);
        assertThat(updates)
                .extracting(update -> List.of(update.before()[0], update.push()[0], update.after()[0]))
                .containsExactly(List.of(0f, 11f, 11f), List.of(11f, 500f, 511f));
        assertThat(updates.get(0).sources()).hasSize(2);
        assertThat(updates.get(1).sources()).containsExactly(new Replay.Source(0, 0, 2, 2));
    }

    @Test
    void otherInputOrAnotherPlanNamesTheFirstDivergence() throws Exception {
        TrainingPlan<Long, Float> plan = Jobs.toKeySeven(Jobs.COUNTS, 1);
        FLINK.record(Scenario.of(plan, Jobs.ones(4, 4)), trace());
        assertThatThrownBy(Replay.of(trace(), plan, Jobs.values(new long[] {1, 1, 1, 2}, new long[] {1, 1, 2, 1}))::run)
                .hasMessageContaining("round 2: the push of worker 1, examples 3 to 3");
        assertThatThrownBy(Replay.of(trace(), plan, Jobs.ones(4, 3))::run)
                .hasMessageContaining("worker 1's share ends after 3 examples");
        assertThatThrownBy(Replay.of(trace(), plan, Jobs.ones(5, 4))::run)
                .hasMessageContaining("worker 0's share goes on after the 4");
        assertThatThrownBy(Replay.of(trace(), plan.withConsistency(Consistency.async()), Jobs.ones(4, 4))::run)
                .hasMessageContaining("recorded with consistency bsp");
    }

    /** Adds its examples to one row, and to the metric "size". */
    private record Summing(int arithmetic, float scale) implements Worker<Long, Void> {
        @Override
        public void request(List<Long> batch, Request request) {
            request.pull(Jobs.COUNTS, 7);
        }

        @Override
        public void compute(List<Long> batch, Step<Void> step) {
            step.rows(Jobs.COUNTS).push(0, 0, scale * batch.get(0));
            step.record("size", scale * batch.get(0), 1);
        }
    }

    private static TrainingPlan<Long, Void> summing(int arithmetic, float scale) {
        return TrainingPlan.of(new Summing(arithmetic, scale), Jobs.COUNTS).withBatchSize(1);
    }

    @Test
    void anotherArithmeticIsHeldToCountsAndMetricsAndNotToBits() throws Exception {
        Dataset<Long> input = Jobs.ones(4, 4);
        StreamExecutionEnvironment env = FLINK.environment();
        ParameterServer.on(env, input)
                .workers(2)
                .recordTo(trace())
                .saveTo(folder.resolve("model").toString())
                .run(summing(3, 1));
        env.execute();
        Model saved = Model.open(folder.resolve("model"));

        Replay<Long, Void> same = Replay.of(trace(), summing(3, 1), input).comparedWith(saved, 0, "size");
        assertThat(same.whyBitsMayDiffer()).isEmpty();
        assertThat(same.run().modelSha256()).isEqualTo(saved.sha256());
        assertThatThrownBy(Replay.of(trace(), summing(3, 1.000001f), input)::run)
                .hasMessageContaining("diverges in round 0");

        Replay<Long, Void> later =
                Replay.of(trace(), summing(4, 1.000001f), input).comparedWith(saved, 1e-4, "size");
        assertThat(later.whyBitsMayDiffer().orElseThrow()).contains("version 3", "version 4");
        assertThat(later.run().modelSha256()).isNotEqualTo(saved.sha256());
        assertThatThrownBy(Replay.of(trace(), summing(4, 1.001f), input).comparedWith(saved, 1e-4, "size")::run)
                .hasMessageContaining("size is 1.001");
        assertThatThrownBy(Replay.of(trace(), summing(4, 1), Jobs.ones(4, 3))::run)
                .hasMessageContaining("share ends after 3");
    }

    @Test
    void theHarnessRecordsTheArithmeticOfTheWorkerThatItWraps() throws Exception {
        FLINK.record(Scenario.of(summing(3, 1), Jobs.ones(4, 4)), trace());
        assertThat(Replay.arithmeticOf(trace())).isEqualTo(3);
    }

    /** It was recorded as in the test above. */
    @Test
    void aStoredTraceNamesItsArithmetic() throws Exception {
        Path stored = Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.4/numbered-trace");
        Replay<Long, Void> replay = Replay.of(stored, summing(3, 1), Jobs.ones(4, 4));
        assertThat(replay.whyBitsMayDiffer()).isEmpty();
        assertThat(replay.run().row("w", 7)).containsExactly(8);
    }

    @Test
    void aTraceCutOrDamagedAtAnyByteIsRefusedButItsStartStillReplays() throws Exception {
        TrainingPlan<Long, Float> plan = Jobs.toKeySeven(Jobs.COUNTS, 1);
        FLINK.record(Scenario.of(plan, Jobs.ones(20, 20)), trace());
        byte[] whole = Files.readAllBytes(trace());
        for (int at = 0; at < whole.length; at++) {
            byte[] flipped = whole.clone();
            flipped[at] ^= 0x10;
            for (byte[] bytes : List.of(flipped, Arrays.copyOf(whole, at))) {
                Files.write(trace(), bytes);
                assertThatThrownBy(Replay.of(trace(), plan, Jobs.ones(20, 20))::run)
                        .isInstanceOf(BadInputException.class)
                        .hasMessageMatching(".*(truncated|not a flink-ps trace).*");
            }
        }
        assertThat(Replay.of(trace(), plan, Jobs.ones(20, 20))
                        .stopAtRound(5)
                        .run()
                        .row("w", 7))
                .containsExactly(10);
    }

    @Test
    void stoppingInATruncatedTraceNeverGivesATornModel() throws Exception {
        TrainingPlan<Long, Long> plan = Jobs.counting(Consistency.synchronous()).withBatchSize(10);
        FLINK.record(Scenario.of(plan, Jobs.keys(200, 200)), trace());
        byte[] whole = Files.readAllBytes(trace());
        for (int length = whole.length; length > 0; length -= 40) {
            Files.write(trace(), Arrays.copyOf(whole, length));
            for (int round = 1; round < 20; round++) {
                try {
                    Outcome<Long> outcome = Replay.of(trace(), plan, Jobs.keys(200, 200))
                            .stopAtRound(round)
                            .run();
                    assertThat(outcome.rows("w").values().stream()
                                    .mapToDouble(row -> row[0])
                                    .sum())
                            .isEqualTo(20.0 * round);
                } catch (BadInputException refused) {
                    assertThat(length).isLessThan(whole.length);
                }
            }
        }
    }

    @Test
    void aRecordedJobRefusesToBeRescaled() {
        Scenario<Long, Void> scenario =
                Scenario.of(Jobs.mixing(Consistency.async()), INPUT).withFeed(Feed.STREAM);
        assertThatThrownBy(() -> FLINK.record(scenario, trace(), Disturbance.stopAndRestore(3, 2)))
                .hasStackTraceContaining("cannot be rescaled");
    }
}
