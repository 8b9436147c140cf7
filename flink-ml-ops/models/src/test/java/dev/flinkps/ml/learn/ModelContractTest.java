package dev.flinkps.ml.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.data.Dataset;
import dev.flinkps.harness.Outcome;
import dev.flinkps.harness.Scenario;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import dev.flinkps.publish.Publishing;
import dev.flinkps.table.ParameterTable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What every model promises, in the simulator. {@link GradientTest} checks its gradients, and {@code ModelsIT} its saved files. */
class ModelContractTest {
    private static Scenario<SparseExample, ScoredBatch> scenario(
            Learner learner, List<SparseExample> examples, int epochs) {
        return Scenario.of(learner.plan().withBatchSize(8).withEpochs(epochs), Logs.dealt(examples, 2));
    }

    @ParameterizedTest
    @MethodSource("dev.flinkps.ml.learn.Design#all")
    void crashesAndTheNumberOfServersChangeNoBit(Design design) {
        Scenario<SparseExample, ScoredBatch> scenario = scenario(design.learner(), design.examples(120, 1), 3);
        String bits = scenario.withServers(1).start(0).run().modelSha256();
        int crashes = 0;
        for (int seed = 0; seed < 3 || crashes == 0; seed++) {
            Outcome<ScoredBatch> run = scenario.withServers(2 + seed % 5)
                    .withRandomFaults()
                    .start(seed)
                    .run();
            assertThat(run.modelSha256()).isEqualTo(bits);
            crashes += run.crashes();
        }
    }

    @ParameterizedTest
    @MethodSource("dev.flinkps.ml.learn.Design#all")
    void trainingThePredictorAndAVersionGiveTheSameScore(Design design) {
        List<SparseExample> learned = design.examples(160, 1);
        List<SparseExample> asked = design.examples(8, 2).stream()
                .map(example -> example.withWeight(0).withId("asked " + example.id()))
                .toList();
        Learner learner = design.learner().withScores(true);
        Outcome<ScoredBatch> run = Scenario.of(
                        learner.plan().withBatchSize(8),
                        Logs.dealt(
                                Stream.concat(learned.stream(), asked.stream()).toList(), 1))
                .withWorkers(1)
                .withPublishing(Publishing.everyRounds(7))
                .start(0)
                .run();
        ScoredBatch all = run.outputs().get(run.outputs().size() - 1);
        ModelVersion version = run.versions().get(run.versions().size() - 1);
        Predictor predictor = Predictor.of(learner.properties());
        float[][] together = predictor.scoreHeads(asked, version);
        for (int number = 0; number < together.length; number++) {
            Predictor head = predictor.byHead().get(number);
            ScoredBatch last =
                    together.length == 1 ? all : all.head(head.heads().get(0));
            for (int at = 0; at < asked.size(); at++) {
                assertThat(last.id(at)).isEqualTo(asked.get(at).id());
                assertThat(last.prediction(at))
                        .isEqualTo(head.score(asked.get(at), Small.viewOf(run)))
                        .isEqualTo(head.score(asked.get(at), version))
                        .isEqualTo(together[number][at]);
            }
            assertThat(IntStream.range(0, asked.size())
                            .mapToObj(last::prediction)
                            .distinct())
                    .hasSizeGreaterThan(1);
        }
        assertThat(version.tables())
                .isSorted()
                .containsAll(
                        predictor.tables().stream().map(ParameterTable::name).toList());
        predictor.tables().stream()
                .map(ParameterTable::name)
                .forEach(table -> run.rows(table)
                        .forEach((key, row) ->
                                assertThat(version.row(table, key)).hasValue(row)));
        assertThat(version.row(version.tables().get(0), -77)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("dev.flinkps.ml.learn.Design#all")
    void patienceLeavesTheBitsOfTheBestEpoch(Design design) {
        List<SparseExample> learned = design.examples(40, 1);
        // What training learns is wrong for these, so an early epoch is the best.
        List<SparseExample> heldOut = design.examples(40, 2).stream()
                .map(example -> contradicting(example, design.kind()).asHeldOut())
                .toList();
        Dataset<SparseExample> data = Logs.dealt(learned, 2).followedBy(Logs.dealt(heldOut, 2));
        Outcome<ScoredBatch> patient = Scenario.of(
                        design.learner().withPatience(2).plan().withBatchSize(4).withEpochs(60), data)
                .start(0)
                .run();
        int best = Learner.bestEpoch(patient.progress()).orElseThrow().number() + 1;

        assertThat(best).isLessThan(patient.progress().epochs());
        assertThat(patient.modelSha256())
                .isEqualTo(Scenario.of(design.learner().plan().withBatchSize(4).withEpochs(best), data)
                        .start(0)
                        .run()
                        .modelSha256());
    }

    private static SparseExample contradicting(SparseExample example, ModelKind kind) {
        long[] keys = IntStream.range(0, example.size()).mapToLong(example::key).toArray();
        float[] values = new float[keys.length];
        Arrays.fill(values, 1);
        float label = kind == ModelKind.TWO_TOWER ? 1 : (kind.isBinary() ? 1 : 3) - example.label();
        SparseExample other = new SparseExample(
                label,
                keys,
                values,
                IntStream.range(0, keys.length).map(example::field).toArray());
        return example.heads() == 0 ? other : other.withLabels(label, Float.NaN, Float.NaN, Float.NaN, Float.NaN);
    }

    @ParameterizedTest
    @MethodSource("dev.flinkps.ml.learn.Design#blocks")
    void anExplanationAddsUpToTheScoreOfEachHead(Design design) {
        ModelView model = Small.viewOf(
                scenario(design.learner(), design.examples(160, 1), 3).start(0).run());
        List<SparseExample> asked = design.examples(4, 2);
        for (Predictor head : design.learner().predictor().byHead()) {
            ScoredBatch scored = head.judge(asked, model);
            for (int at = 0; !head.kind().hasManyClasses() && at < asked.size(); at++) {
                assertThat(head.explain(asked.get(at), model).margin())
                        .isCloseTo(head.kind().isBinary() ? scored.margin(at) : scored.prediction(at), within(1e-4));
            }
        }
    }
}
