package dev.flinkps.ml.learn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.harness.Outcome;
import dev.flinkps.harness.Scenario;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.SparseExample;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Regressions on labels that are far from zero, or of which one is absurd. */
class RegressionLabelsTest {
    private static final int EXAMPLES = 1000;
    private static final double NOISE = 0.3;

    /** The signal has a deviation of 1.8. */
    private static List<SparseExample> log(ModelKind kind, IntToDoubleFunction offset) {
        Random random = new Random(1);
        return IntStream.range(0, EXAMPLES)
                .mapToObj(at -> {
                    int user = random.nextInt(5);
                    int item = random.nextInt(4);
                    float label = (float) (offset.applyAsDouble(at) + user + item + NOISE * random.nextGaussian());
                    return kind == ModelKind.MF
                            ? Ratings.of("u" + user, "i" + item, label)
                            : new SparseExample(
                                    label, new long[] {user, 10 + item}, new float[] {1, 1}, new int[] {0, 1});
                })
                .toList();
    }

    private static Outcome<ScoredBatch> train(ModelKind kind, List<SparseExample> log, int batch, int epochs) {
        return Scenario.of(Small.learner(kind).plan().withBatchSize(batch).withEpochs(epochs), Logs.dealt(log, 2))
                .start(0)
                .run();
    }

    private static double rmse(ModelKind kind, Outcome<ScoredBatch> run, List<SparseExample> test) {
        Evaluation quality = Small.learner(kind).predictor().evaluation(Small.viewOf(run));
        test.forEach(quality::add);
        return Math.sqrt(quality.loss());
    }

    @ParameterizedTest
    @EnumSource(names = "LINEAR|MF|.*_REGRESSION", mode = EnumSource.Mode.MATCH_ALL)
    void anOffsetCostsNothing(ModelKind kind) {
        List<SparseExample> plain = log(kind, at -> 0);
        List<SparseExample> raised = log(kind, at -> 100_000);

        assertThat(rmse(kind, train(kind, raised, 16, 3), raised))
                .isLessThan(1.1 * rmse(kind, train(kind, plain, 16, 3), plain))
                .isLessThan(2 * NOISE);
    }

    /** Batches of one are those of a slow stream, which cannot look ahead. */
    @ParameterizedTest
    @EnumSource(names = {"LINEAR", "MF", "FM_REGRESSION", "DEEPFM_REGRESSION"})
    void oneAbsurdLabelIsLeftOutWhereverItStands(ModelKind kind) {
        List<SparseExample> sound = log(kind, at -> 20);
        for (int place : new int[] {0, 3, EXAMPLES - 1}) {
            List<SparseExample> log = log(kind, at -> at == place ? 99_999_999 : 20);

            int batch = place == 0 ? 1 : 16;
            // Which labels come first shapes a run's start, so the peer lacks the same one.
            List<SparseExample> without = new ArrayList<>(sound);
            without.set(place, sound.get(place).withLabel(Float.NaN));
            assertThat(rmse(kind, train(kind, log, batch, 1), sound))
                    .as("at " + place)
                    .isLessThan(1.2 * rmse(kind, train(kind, without, batch, 1), sound))
                    .isLessThan(2 * NOISE);
        }
    }

    @Test
    void manyEpochsDoNotMakeAnAbsurdLabelLikelyAndItPicksNoEpoch() {
        ModelKind kind = ModelKind.FM_REGRESSION;
        List<SparseExample> log =
                new ArrayList<>(log(kind, at -> at == 50 ? 99_999 : 20).subList(0, 100));
        log.addAll(log.stream().map(SparseExample::asHeldOut).toList());

        Outcome<ScoredBatch> run = train(kind, log, 8, 30);

        assertThat(run.progress().metrics().sum(Learner.OUTLIERS)).isEqualTo(30);
        assertThat(run.progress().recentEpochs().get(29).metrics().mean(Learner.VALIDATION_LOSS))
                .isLessThan(4 * NOISE * NOISE);
    }

    @Test
    void withoutAReachEveryLabelIsLearned() {
        List<SparseExample> log = log(ModelKind.LINEAR, at -> at == 500 ? 1_000_000 : 0);

        Outcome<ScoredBatch> run = Scenario.of(
                        Small.learner(ModelKind.LINEAR).withLabelReach(0).plan(), Logs.dealt(log, 2))
                .start(0)
                .run();

        assertThat(run.progress().metrics().count(Learner.LOSS)).isEqualTo(EXAMPLES);
        assertThat(train(ModelKind.LINEAR, log, 16, 1).progress().metrics().count(Learner.LOSS))
                .isEqualTo(EXAMPLES - 1);
    }

    @Test
    void workersThatEachSeeOneLabelStillLearn() {
        List<SparseExample> log = IntStream.range(0, 200)
                .mapToObj(at -> new SparseExample(10 * (at % 2), new long[] {at % 2}, new float[] {1}))
                .toList();

        assertThat(rmse(ModelKind.LINEAR, train(ModelKind.LINEAR, log, 4, 3), log))
                .isLessThan(0.1);
    }

    @Test
    void aRealChangeOfScaleGetsThrough() {
        List<SparseExample> log = log(ModelKind.LINEAR, at -> at < 200 ? 0 : 50_000);

        Outcome<ScoredBatch> run = train(ModelKind.LINEAR, log, 8, 1);

        assertThat(run.progress().metrics().sum(Learner.OUTLIERS)).isLessThan(25);
        assertThat(rmse(ModelKind.LINEAR, run, log.subList(200, EXAMPLES))).isLessThan(500);
    }

    @Test
    void rareAmountsWithAHeavyTailAreAllLearned() {
        Random random = new Random(1);
        List<SparseExample> log = log(ModelKind.LINEAR, at -> 0).stream()
                .map(example -> example.withLabel(
                        random.nextInt(20) > 0 ? 0 : (float) Math.exp(3 + 1.5 * random.nextGaussian())))
                .toList();

        assertThat(train(ModelKind.LINEAR, log, 8, 1).progress().metrics().sum(Learner.OUTLIERS))
                .isZero();
    }
}
