package dev.flinkps.ml.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.harness.Outcome;
import dev.flinkps.harness.Scenario;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.TrainingPlan;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DampingTest {
    private static final Learner LOGISTIC =
            Learner.of(ModelKind.LOGISTIC).withScaling(false).withDamping(0);
    private static final Learner DAMPED = LOGISTIC.withDamping(Learner.USUAL_DAMPING);

    private static Outcome<ScoredBatch> train(
            TrainingPlan<SparseExample, ScoredBatch> plan, List<SparseExample> examples, int workers) {
        return Scenario.of(plan, Logs.dealt(examples, workers))
                .withWorkers(workers)
                .start(0)
                .run();
    }

    private static double loss(
            TrainingPlan<SparseExample, ScoredBatch> plan, List<SparseExample> examples, int workers) {
        return train(plan, examples, workers).progress().metrics().mean(Learner.LOSS);
    }

    /** Four clicks at p = 1/2 give G = -2, n = 1 and, with the bias, H = 4 × 1/4 × 2. The rate is 1. */
    @ParameterizedTest
    @CsvSource({"FTRL, 0, 0, 0.6666667", "FTRL, 0.5, 2, 0.3", "ADAGRAD, 0, 0, 1", "ADAGRAD, 0.5, 2, 0.375"})
    void theCurvatureAddsToTheInverseOfTheRate(Optimizer optimizer, double l1, double l2, float weight) {
        Learner learner = DAMPED.withOptimizer(optimizer).withRate(1).withL1(l1).withL2(l2);
        assertThat(train(learner.plan(), List.of(Logs.ofIds(1, 7).withWeight(3), Logs.ofIds(1, 7)), 1)
                        .row("weights", 7))
                .containsExactly(new float[] {weight}, within(1e-6f));
    }

    @ParameterizedTest
    @EnumSource(names = {"FTRL", "ADAGRAD"})
    void singleExamplesWithHardlyAnyDampingTakeThePlainSteps(Optimizer optimizer) {
        List<SparseExample> log = Logs.clicks(100, 3, 4, 1, 1);
        Learner plain = LOGISTIC.withOptimizer(optimizer);
        assertThat(train(plain.withDamping(1e-9).plan().withBatchSize(1), log, 1)
                        .row("weights", 0))
                .containsExactly(train(plain.plan().withBatchSize(1), log, 1).row("weights", 0), within(1e-5f));
    }

    @Test
    void largeRoundsOfCorrelatedFeaturesCostNoAccuracyAtAnyNumberOfWorkers() {
        List<SparseExample> log = Logs.clicks(30_000, 4, 3, 0.5, 20);
        double small = loss(LOGISTIC.plan().withBatchSize(16), log, 1);
        assertThat(loss(LOGISTIC.plan().withBatchesGrowing(128, 4096), log, 2)).isGreaterThan(1.03 * small);
        assertThat(loss(DAMPED.plan().withBatchesGrowing(128, 4096), log, 2)).isLessThan(1.01 * small);
        assertThat(loss(DAMPED.plan().withBatchesGrowing(16, 512), log, 16)).isLessThan(1.01 * small);
    }

    @Test
    void aLearnerDampsAndGrowsItsBatchesUnlessItIsToldOtherwise() {
        List<SparseExample> log = Logs.clicks(30_000, 4, 3, 0.5, 20);
        TrainingPlan<SparseExample, ScoredBatch> plan =
                Learner.of(ModelKind.LOGISTIC).plan();

        assertThat(loss(plan, log, 16)).isLessThan(1.03 * loss(LOGISTIC.plan().withBatchSize(16), log, 1));
        assertThat(plan.batchSize(0)).isEqualTo(32);
        assertThat(plan.batchSize(1000)).isEqualTo(4000);
        assertThat(plan.withBatchSize(100).batchSize(0)).isEqualTo(100);
        assertThat(plan.withBatchSize(100).batchSize(1000)).isEqualTo(100);
        assertThat(plan.withConsistency(Consistency.parse("async")).batchSize(1000))
                .isEqualTo(32);
        assertThat(LOGISTIC.plan().batchSize(1000)).isEqualTo(32);
    }

    @ParameterizedTest
    @CsvSource({"FM, 0.05", "DEEPFM, 0.15"})
    void theFactorsOfTenFieldsGetTheRateThatTrainWouldAssume(ModelKind kind, double rate) {
        List<SparseExample> log = Small.examples(kind, 100, 1);
        Learner learner =
                Small.learner(kind).withFields(IntStream.range(0, 10).boxed().toList());

        assertThat(train(learner.plan(), log, 1).modelSha256())
                .isEqualTo(train(learner.withRate(0.1).withFactorRate(rate).plan(), log, 1)
                        .modelSha256())
                .isNotEqualTo(train(learner.withRate(0.1).plan(), log, 1).modelSha256());
    }

    @Test
    void aRoundThatContradictsASureModelDoesNotThrowItFar() {
        List<SparseExample> feedFails = IntStream.range(0, 21)
                .mapToObj(i -> Logs.ofIds(i < 20 ? 1 : 0, 7).withWeight(1e6f))
                .toList();
        TrainingPlan<SparseExample, ScoredBatch> plan =
                DAMPED.withRate(1).plan().withBatchSize(1);
        float before = train(plan, feedFails.subList(0, 20), 1).row("weights", 7)[0];
        assertThat(train(plan, feedFails, 1).row("weights", 7)[0]).isBetween(before - 2, before);
    }

    @ParameterizedTest
    @EnumSource(names = {"LOGISTIC", "FM"})
    void aFeaturesScaleChangesOnlyItsWeight(ModelKind kind) {
        List<SparseExample> log = Logs.clicks(300, 2, 2, 1, 1);
        List<SparseExample> stretched = log.stream()
                .map(row -> new SparseExample(row.label(), new long[] {row.key(0), row.key(1)}, new float[] {1e6f, 1}))
                .toList();
        TrainingPlan<SparseExample, ScoredBatch> plan =
                Learner.of(kind).withDamping(Learner.USUAL_DAMPING).plan();
        assertThat(train(plan, stretched, 1).row("weights", 0)[0] * 1e6f)
                .isNotZero()
                .isCloseTo(train(plan, log, 1).row("weights", 0)[0], within(1e-4f));
    }

    @ParameterizedTest
    @CsvSource({"LOGISTIC, FTRL", "LOGISTIC, ADAGRAD", "FM, FTRL"})
    void rowsKeepThePlainNameAndSlotsForAWarmStart(ModelKind kind, Optimizer optimizer) {
        Learner learner = Learner.of(kind).withOptimizer(optimizer).withDamping(0);
        ParameterTable plain = learner.plan().tables().get(0);
        UpdateFunction changed =
                learner.withDamping(1).withPatience(1).plan().tables().get(0).update();
        assertThat(changed.name()).isEqualTo(plain.update().name());
        assertThat(changed.savedSlots(plain.width())).isEqualTo(plain.update().slots(plain.width()));
    }

    @Test
    void otherOptimizersAreRefused() {
        assertThatThrownBy(() -> DAMPED.withOptimizer(Optimizer.ADAM).plan()).hasMessageContaining("FTRL or Adagrad");
    }

    @Test
    void strongIdsGetAHighRateAndManyWeakOnesALowOne() {
        assertThat(DAMPED.tryRates(Logs.clicks(20_000, 2, 1000, 2, 1), round -> 128)
                        .orElseThrow())
                .isBetween(0.8, 3.2);
        assertThat(DAMPED.tryRates(Logs.clicks(4000, 20, 100, 0.05, 3), round -> 32)
                        .orElseThrow())
                .isLessThanOrEqualTo(0.05);
    }

    @Test
    void aSampleThatIsTinyOrSortedByLabelChoosesNoRate() {
        List<SparseExample> log = Logs.clicks(2000, 2, 10, 0.3, 1);
        assertThat(DAMPED.tryRates(List.of(), round -> 16)).isEmpty();
        assertThat(DAMPED.tryRates(log.subList(0, 50), round -> 16)).isEmpty();
        assertThat(DAMPED.tryRates(
                        log.stream()
                                .sorted(Comparator.comparingDouble(row -> -row.label()))
                                .toList(),
                        round -> 16))
                .isEmpty();
    }
}
