package dev.flinkps.ml.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.flinkps.harness.Outcome;
import dev.flinkps.harness.Scenario;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.publish.Publishing;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HeadsTest {
    private static final List<HeadSpec> CLICK_AND_SPEND = List.of(
            HeadSpec.of("click", HeadSpec.Kind.BINARY),
            HeadSpec.of("spend", HeadSpec.Kind.AMOUNT).with("given", "click"));

    private final Random random = new Random(1);

    private static Outcome<ScoredBatch> train(Learner learner, List<SparseExample> examples) {
        return Scenario.of(learner.plan(), Logs.dealt(examples, 2)).start(0).run();
    }

    /** Shop 0 to 3 has a click rate of 0.1 to 0.4. A fifth of the clicks buy, for a skewed amount whose mean is 30 times the shop's number plus one. */
    private SparseExample visit() {
        int shop = random.nextInt(4);
        boolean click = random.nextDouble() < 0.1 * (shop + 1);
        double spend = click && random.nextDouble() < 0.2 ? 30 * (shop + 1) * Math.exp(random.nextGaussian() - 0.5) : 0;
        return Logs.ofIds(0, shop).withLabels(click ? 1 : 0, (float) spend);
    }

    @ParameterizedTest
    @EnumSource(names = {"LOGISTIC", "DEEPFM"})
    void anAmountIsItsChanceTimesItsSizeAndOneAbsurdLabelDoesNotCount(ModelKind kind) {
        List<SparseExample> log =
                new ArrayList<>(Stream.generate(this::visit).limit(60_000).toList());
        double truth =
                log.stream().mapToDouble(visit -> visit.label(1)).average().orElseThrow();
        log.set(30_000, log.get(0).withLabels(1, 99_999_999));
        Learner learner = Learner.of(kind).withRank(4).withHidden(List.of(8)).withHeads(CLICK_AND_SPEND);

        Outcome<ScoredBatch> run = train(learner, log);

        List<SparseExample> shops =
                IntStream.range(0, 4).mapToObj(shop -> Logs.ofIds(0, shop)).toList();
        float[][] scores = learner.predictor().scoreHeads(shops, Small.viewOf(run));
        for (int shop = 0; shop < 4; shop++) {
            assertThat(scores[0][shop]).isCloseTo(0.1f * (shop + 1), within(0.03f));
            assertThat((double) scores[1][shop]).isCloseTo(0.6 * (shop + 1) * (shop + 1), withinPercentage(30));
        }
        assertThat(IntStream.range(0, 4)
                        .mapToDouble(shop -> scores[1][shop])
                        .average()
                        .orElseThrow())
                .isCloseTo(truth, withinPercentage(8));
        assertThat(run.progress().metrics().count(Learner.OUTLIERS)).isEqualTo(1);
    }

    @Test
    void missingLabelsOfADependentHeadBiasNeitherItNorItsParent() {
        Learner learner = Learner.of(ModelKind.LOGISTIC)
                .withHeads(List.of(
                        HeadSpec.of("click", HeadSpec.Kind.BINARY),
                        HeadSpec.of("buy", HeadSpec.Kind.BINARY).with("given", "click")));
        List<SparseExample> log = Stream.generate(this::visit)
                .limit(60_000)
                .map(visit -> visit.withLabels(
                        visit.label(0), visit.label(0) == 0 ? 0 : random.nextBoolean() ? Float.NaN : random.nextInt(2)))
                .toList();

        float[][] scores = learner.predictor().scoreHeads(List.of(Logs.ofIds(0, 3)), Small.viewOf(train(learner, log)));

        assertThat(scores[0][0]).isCloseTo(0.4f, within(0.02f));
        assertThat(scores[1][0]).isCloseTo(0.2f, within(0.02f));
    }

    @Test
    void aMissingLabelMasksOnlyItsHead() {
        Learner learner = Learner.of(ModelKind.LOGISTIC)
                .withHeads(
                        List.of(HeadSpec.of("like", HeadSpec.Kind.BINARY), HeadSpec.of("click", HeadSpec.Kind.BINARY)));
        List<SparseExample> log = Stream.generate(this::visit)
                .limit(4000)
                .map(visit -> visit.withLabels(Float.NaN, visit.label(0)))
                .toList();

        Outcome<ScoredBatch> run = train(learner, log);

        assertThat(run.rows("weights").values())
                .hasSize(4)
                .allSatisfy(row -> assertThat(row[0] == 0 && row[1] != 0).isTrue());
        assertThat(run.progress().metrics().count(Learner.metricOf("click", Learner.LOSS)))
                .isEqualTo(4000);
        assertThat(run.progress().metrics().count(Learner.metricOf("like", Learner.LOSS)))
                .isZero();
        assertThat(learner.predictor().head("like").score(log.get(0), Small.viewOf(run)))
                .isZero();
        assertThatThrownBy(() -> learner.predictor().score(log.get(0), Small.viewOf(run)))
                .hasMessageContaining("[like, click]");
    }

    @Test
    void theGateHoldsVersionsBackWhenTheLabelsOfOneHeadFail() {
        Learner learner = Learner.of(ModelKind.LOGISTIC)
                .withHeads(
                        List.of(HeadSpec.of("click", HeadSpec.Kind.BINARY), HeadSpec.of("like", HeadSpec.Kind.BINARY)));
        List<SparseExample> log = IntStream.range(0, 12_000)
                .mapToObj(at -> visit().withLabels(random.nextInt(2), at < 8000 ? random.nextInt(2) : 0))
                .toList();

        Outcome<ScoredBatch> run = Scenario.of(learner.plan().withBatchSize(100), Logs.dealt(log, 2))
                .withPublishing(Publishing.everyRounds(10))
                .withRandomFaults()
                .start(0)
                .run();

        assertThat(run.versions())
                .isNotEmpty()
                .allSatisfy(version -> assertThat(version.examples()).isLessThanOrEqualTo(8200));
        assertThat(run.versions().get(run.versions().size() - 1).examples()).isGreaterThan(5000);
    }

    @Test
    void labelsSurviveACheckpoint() throws IOException {
        SparseExample example = visit().withLabels(1, Float.NaN, 2.5f).withId("a");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        SparseExample.CODEC.write(example, new DataOutputStream(bytes));

        assertThat(SparseExample.CODEC.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())), 3))
                .isEqualTo(example)
                .isNotEqualTo(example.withLabel(1));
    }
}
