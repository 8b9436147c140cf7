package dev.flinkps.ml.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.data.Dataset;
import dev.flinkps.harness.Outcome;
import dev.flinkps.harness.Scenario;
import dev.flinkps.harness.SeedTest;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.worker.StopRule;
import dev.flinkps.worker.TrainingPlan;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LearnerTest {
    private static SparseExample example(float label, float... values) {
        return new SparseExample(label, LongStream.range(0, values.length).toArray(), values);
    }

    private static Dataset<SparseExample> data(List<SparseExample> examples) {
        return Dataset.of(SparseExample.CODEC, List.of(examples));
    }

    private static Outcome<ScoredBatch> train(
            TrainingPlan<SparseExample, ScoredBatch> plan, List<SparseExample> examples) {
        return Scenario.of(plan, data(examples)).withWorkers(1).start(0).run();
    }

    /** The label follows feature 0, and the other features are noise. */
    private static List<SparseExample> noisy(int count, long seed, float scale) {
        Random random = new Random(seed);
        return Stream.generate(() -> {
                    float[] x = new float[12];
                    IntStream.range(0, x.length).forEach(i -> x[i] = (float) random.nextGaussian());
                    float label = x[0] + random.nextGaussian() > 0 ? 1 : 0;
                    x[0] *= scale;
                    return example(label, x);
                })
                .limit(count)
                .toList();
    }

    @Test
    void passiveAggressiveTakesTheTextbookSteps() {
        // With the bias, both have a squared norm of 3. The steps are 1/3, and then the limit, for a loss of 1 + 1/3.
        Outcome<ScoredBatch> run = train(
                Learner.of(ModelKind.PA).withRate(0.4).plan().withBatchSize(1),
                List.of(example(1, 1, 1), example(0, 1, -1)));
        assertThat(run.row("weights", 0)[0]).isCloseTo(1 / 3f - 0.4f, within(1e-6f));
        assertThat(run.row("weights", 1)[0]).isCloseTo(1 / 3f + 0.4f, within(1e-6f));
    }

    @ParameterizedTest
    @EnumSource(names = {"LOGISTIC", "LINEAR", "SOFTMAX", "PA", "FM"})
    void aFeaturesScaleChangesOnlyItsWeight(ModelKind kind) {
        TrainingPlan<SparseExample, ScoredBatch> plan = Learner.of(kind).plan();
        Outcome<ScoredBatch> plain = train(plan, noisy(500, 1, 1));
        Outcome<ScoredBatch> scaled = train(plan, noisy(500, 1, 1e6f));
        assertThat(scaled.row("weights", 0)[0] * 1e6f).isNotZero().isCloseTo(plain.row("weights", 0)[0], within(1e-3f));
        assertThat(scaled.row("weights", 1)[0]).isCloseTo(plain.row("weights", 1)[0], within(1e-3f));
    }

    @Test
    void largeLabelsThatAreMostlyZeroAreLearned() {
        // Each of 50 rare features is first seen with a label of 0, and has a mean of 10,000.
        List<SparseExample> claims = IntStream.range(0, 20_000)
                .mapToObj(i -> new SparseExample(i / 50 % 4 == 3 ? 40_000 : 0, new long[] {i % 50}, new float[] {1}))
                .toList();
        Outcome<ScoredBatch> run = train(Learner.of(ModelKind.LINEAR).plan().withBatchSize(200), claims);
        assertThat(run.rows("weights").values())
                .allSatisfy(
                        weight -> assertThat(weight[0] + run.row("bias", 0)[0]).isCloseTo(10_000, within(500f)));
    }

    @Test
    void aWeightOfTwoIsTheExampleTwice() {
        TrainingPlan<SparseExample, ScoredBatch> plan =
                Learner.of(ModelKind.LOGISTIC).withScaling(false).plan().withEpochs(3);
        assertThat(train(
                                plan,
                                List.of(
                                        example(1, 1).withWeight(2),
                                        example(0, 2),
                                        example(0, 5).withWeight(0)))
                        .modelSha256())
                .isEqualTo(train(plan, List.of(example(1, 1), example(1, 1), example(0, 2)))
                        .modelSha256());
    }

    @ParameterizedTest
    @CsvSource({"FTRL, 60", "ADAGRAD, 40"})
    void l1RemovesNoiseAndL2ShrinksWeights(Optimizer optimizer, double l1) {
        Learner learner =
                Learner.of(ModelKind.LOGISTIC).withOptimizer(optimizer).withRate(0.5);
        List<SparseExample> examples = noisy(2000, 1, 1);
        assertThat(train(learner.withL1(l1).plan().withBatchSize(500), examples)
                        .rows("weights")
                        .entrySet())
                .filteredOn(row -> row.getValue()[0] != 0)
                .map(Map.Entry::getKey)
                .containsExactly(0L);
        assertThat(train(learner.withL2(1000).plan().withBatchSize(100), examples)
                        .row("weights", 0)[0])
                .isBetween(
                        0f, train(learner.plan().withBatchSize(100), examples).row("weights", 0)[0] / 2);
    }

    @SeedTest
    void shufflingAndEarlyStoppingGiveTheSameBitsThroughFaults(long seed) {
        Dataset<SparseExample> data = Dataset.of(SparseExample.CODEC, List.of(noisy(20, 1, 1), noisy(13, 2, 1)))
                .shuffled(7)
                .followedBy(data(
                        noisy(40, 3, 1).stream().map(SparseExample::asHeldOut).toList()));
        Scenario<SparseExample, ScoredBatch> scenario = Scenario.of(
                Learner.of(ModelKind.LOGISTIC)
                        .withRate(1)
                        .plan()
                        .withBatchSize(4)
                        .withEpochs(50)
                        .withStopRule(StopRule.noImprovement(Learner.VALIDATION_LOSS, 2)),
                data);
        Outcome<ScoredBatch> calm = scenario.start(0).run();
        List<Double> losses = calm.progress().recentEpochs().stream()
                .map(epoch -> epoch.metrics().mean(Learner.VALIDATION_LOSS))
                .toList();

        assertThat(losses.indexOf(Collections.min(losses))).isEqualTo(losses.size() - 3);
        assertThat(scenario.withRandomFaults().start(seed).run().modelSha256()).isEqualTo(calm.modelSha256());
        assertThat(scenario.withRandomFaultsAndRescaling()
                        .start(seed)
                        .run()
                        .progress()
                        .epochs())
                .isBetween(3, 49);
    }

    @Test
    void aLearnersPropertiesGiveItsPredictor() {
        for (ModelKind kind : ModelKind.values()) {
            Learner learner = Small.learner(kind);
            Predictor read = Predictor.of(learner.properties());
            assertThat(read.kind()).isEqualTo(kind);
            assertThat(read.tables().get(0).width())
                    .isEqualTo(learner.predictor().tables().get(0).width());
        }
        assertThatThrownBy(() -> Predictor.of(Map.of())).hasMessageContaining("does not say of what kind");
    }
}
