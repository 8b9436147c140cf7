package dev.flinkps.ml.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.data.Dataset;
import dev.flinkps.harness.Outcome;
import dev.flinkps.harness.Scenario;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.publish.ModelView;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EmbeddingsTest {
    private static Outcome<ScoredBatch> train(Learner learner, List<SparseExample> examples, int epochs) {
        return Scenario.of(learner.plan().withBatchSize(32).withEpochs(epochs), Logs.dealt(examples, 2))
                .start(0)
                .run();
    }

    private static SparseExample ofFields(float label, long... keys) {
        float[] ones = new float[keys.length];
        Arrays.fill(ones, 1);
        return new SparseExample(
                label, keys, ones, IntStream.range(0, keys.length).toArray());
    }

    private static Evaluation judge(Learner learner, List<SparseExample> examples, int epochs) {
        Evaluation quality = learner.predictor().evaluation(Small.viewOf(train(learner, examples, epochs)));
        examples.forEach(quality::add);
        return quality;
    }

    @ParameterizedTest
    @EnumSource(names = {"DEEPFM", "DCN"})
    void aNetLearnsWhatOnlyThreeColumnsTogetherTell(ModelKind kind) {
        Random random = new Random(1);
        List<SparseExample> log = Stream.generate(() -> random.ints(3, 0, 4).toArray())
                .limit(6000)
                .map(x -> ofFields((x[0] + x[1] + x[2]) % 2, x[0], 10 + x[1], 20 + x[2]))
                .toList();
        assertThat(judge(
                                Learner.of(kind)
                                        .withRank(8)
                                        .withHidden(List.of(32, 16))
                                        .withFields(List.of(0, 1, 2)),
                                log,
                                5)
                        .auc())
                .isGreaterThan(0.95);
        assertThat(judge(Learner.of(ModelKind.FM), log, 5).auc()).isLessThan(0.6);
    }

    @ParameterizedTest
    @EnumSource(names = ".*_REGRESSION", mode = EnumSource.Mode.MATCH_ALL)
    void aRegressionTakesLabelsOfAnyScaleAndOffset(ModelKind kind) {
        Random random = new Random(1);
        for (float unit : new float[] {1e-6f, 1e3f}) {
            List<SparseExample> log = Stream.generate(() -> random.ints(2, 0, 4).toArray())
                    .limit(3000)
                    .map(x -> ofFields(unit * (10_000 + (x[0] + x[1]) % 2), x[0], 10 + x[1]))
                    .toList();
            // The mean would be half a unit off.
            assertThat(Math.sqrt(judge(Small.learner(kind), log, 4).loss())).isLessThan(0.1 * unit);
        }
    }

    @Test
    void anIdThatWasNotAdmittedScoresAsAnUnseenOrAMissingOne() {
        Learner learner = Small.learner(ModelKind.DEEPFM).withTables(table -> table.admittedAfter(3));
        List<SparseExample> log = IntStream.range(0, 2000)
                .mapToObj(i -> ofFields(i % 4 == 0 ? 1 : 0, i % 3, 10 + i % 5, 1000 + i))
                .toList();
        Outcome<ScoredBatch> run = train(learner, log, 2);
        ModelView model = Small.viewOf(run);

        assertThat(run.rows("weights")).hasSize(8);
        assertThat(learner.predictor().score(log.get(0), model))
                .isEqualTo(learner.predictor().score(ofFields(0, 0, 10, -1), model))
                .isEqualTo(learner.predictor().score(ofFields(0, 0, 10), model))
                .isCloseTo(0.25f, within(0.06f));
    }

    @Test
    void aTensorWithPaddingGoesBackToTheBestEpochToo() {
        Learner learner = Learner.of(ModelKind.DEEPFM)
                .withRank(64)
                .withHidden(List.of(129))
                .withFields(List.of(0, 1));
        assertThat(learner.predictor().tables().get(1))
                .matches(tensor -> tensor.all().size() % tensor.width() != 0);
        Dataset<SparseExample> data = Logs.dealt(
                List.of(ofFields(1, 1, 2), ofFields(1, 1, 2), ofFields(0, 1, 2).asHeldOut()), 1);
        assertThat(Scenario.of(learner.withPatience(1).plan().withBatchSize(1).withEpochs(5), data)
                        .withWorkers(1)
                        .start(0)
                        .run()
                        .modelSha256())
                .isEqualTo(Scenario.of(learner.plan().withBatchSize(1), data)
                        .withWorkers(1)
                        .start(0)
                        .run()
                        .modelSha256());
    }

    @Test
    void sizesPastTheLimitsAreRefusedWithTheirMemory() {
        List<Integer> many = IntStream.range(0, 300).boxed().toList();
        assertThatThrownBy(() -> Learner.of(ModelKind.FFM).withFields(many).plan())
                .hasMessageContainingAll("4800 values", "19.2 GB");
        assertThatThrownBy(() -> Learner.of(ModelKind.FFM).plan()).hasMessageContaining("at least two fields");
        assertThatThrownBy(() -> Learner.of(ModelKind.DCN)
                        .withHidden(List.of(2_000_000_000, 2_000_000_000))
                        .plan())
                .hasMessageContainingAll("past the limit", "GB");
        assertThatThrownBy(() -> Learner.of(ModelKind.DEEPFM).withRank(100_000)).hasMessageContaining("from 1 to 1024");
    }

    /** Users 0 to 19 like the items of their own parity, and an item's genre is its parity. */
    private static SparseExample pair(int user, int item) {
        return ofFields(1, user, 100 + item, 1000 + item % 2).withId(user + "\t" + item);
    }

    @Test
    void twoTowersRecommendANewItemByItsFeatures() {
        Random random = new Random(1);
        List<SparseExample> log = random.ints(1500, 0, 20)
                .mapToObj(user -> pair(user, 2 * random.nextInt(100) + user % 2))
                .toList();
        Learner learner = Learner.of(ModelKind.TWO_TOWER).withRank(8).withTowers(List.of(0), List.of(1, 2));
        Recommender recommender =
                new Recommender(learner.predictor(), Small.viewOf(train(learner, log, 5)), user -> true);
        List.of(pair(0, 500), pair(0, 501)).forEach(recommender::offer);
        log.forEach(recommender::add);

        Map<String, String> best = new HashMap<>();
        recommender.forAllUsers(1, (user, items) -> best.put(user, items.get(0).item()));
        assertThat(best)
                .hasSize(20)
                .allSatisfy((user, item) -> assertThat(item).isEqualTo("50" + Integer.parseInt(user) % 2));
        assertThat(recommender.similarTo(pair(0, 7), 1).orElseThrow().get(0).item())
                .isEqualTo("501");
    }

    @Test
    void recallAndNdcgAreThoseOfTheirDefinitions() {
        // The user's vector is (1, 0), so items rank by their number. They are popular in the opposite order.
        ModelView model = (table, key, column) ->
                table.equals("counts") ? key : column == 0 ? 1 : table.equals("items") ? key - 100 : 0;
        RankingEvaluation ranking = new RankingEvaluation(
                Learner.of(ModelKind.TWO_TOWER).withRank(2).predictor(), model);
        IntStream.of(0, 2, 9).forEach(item -> ranking.addTest(pair(1, item)));
        IntStream.range(0, 10).forEach(item -> ranking.addTraining(pair(item == 0 ? 1 : 2, item)));

        RankingEvaluation.Result result = ranking.at(3);
        double second = Math.log(2) / Math.log(3);
        assertThat(List.of(result.recall(), result.popularRecall())).containsOnly(0.5);
        assertThat(result.ndcg()).isCloseTo(second / (1 + second), within(1e-9));
        assertThat(result.popularNdcg()).isCloseTo(1 / (1 + second), within(1e-9));
    }
}
