package dev.flinkps.internal.labels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.internal.data.MetricTally;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.metric.LabelTally;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.IntSupplier;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A version is cut after every round, and the gate is stored and restored each time. */
class LabelGateTest {
    private final Random random = new Random(1);
    private LabelGate gate = new LabelGate(false, false);
    private int batch = 200;
    private long version;

    /** A model of clicks that follows their rate, as a bias does. */
    private double margin;

    /** Returns the objections to the versions that were held back. */
    private List<String> feed(int examples, Supplier<LabelTally> tallies, Consumer<LabelTally> example) {
        List<String> objections = new ArrayList<>();
        for (int done = 0; done < examples; done += batch) {
            LabelTally tally = tallies.get();
            for (int i = 0; i < batch; i++) {
                example.accept(tally);
            }
            MetricTally metrics = new MetricTally();
            tally.recordTo(metrics);
            gate.add(metrics.peek());
            gate.judge(++version).ifPresent(objections::add);
            WireWriter out = new WireWriter();
            gate.write(out);
            gate = LabelGate.read(new WireReader(out.toBytes()));
        }
        return objections;
    }

    private List<String> clicks(int examples, IntToDoubleFunction rateAt) {
        int[] seen = {0};
        return feed(examples, () -> LabelTally.ofClasses(2, true), tally -> {
            int label = random.nextDouble() < rateAt.applyAsDouble(seen[0]++) ? 1 : 0;
            double expected = 1 / (1 + Math.exp(-margin));
            tally.add(label, -Math.log(label == 1 ? expected : 1 - expected));
            tally.expect(expected);
            margin += 0.02 * (label - expected);
        });
    }

    private List<String> clicks(int examples, double rate) {
        return clicks(examples, at -> rate);
    }

    /** Balanced labels, on which a constant has a loss of 0.693. */
    private List<String> withLoss(int examples, double loss) {
        return feed(examples, () -> LabelTally.ofClasses(2, true), tally -> tally.add(random.nextInt(2), loss));
    }

    private List<String> numbers(int examples, DoubleSupplier labels, double prediction) {
        return feed(examples, LabelTally::ofNumbers, tally -> {
            double label = labels.getAsDouble();
            tally.add(label, (label - prediction) * (label - prediction));
        });
    }

    private List<String> classes(int examples, int classes, IntSupplier labels) {
        return feed(examples, () -> LabelTally.ofClasses(classes, true), tally -> tally.add(labels.getAsInt(), 0.5));
    }

    @ParameterizedTest
    @CsvSource({"0.2, 64", "0.2, 2000", "0.02, 64", "0.002, 500"})
    void aRateThatDoublesAndHalvesEachDayPasses(double mean, int batchSize) {
        batch = batchSize;

        assertThat(clicks(120_000, at -> at / 20_000 % 2 == 0 ? 2 * mean : mean / 2))
                .isEmpty();
        assertThat(clicks(80_000, at -> mean * Math.pow(2, Math.sin(at * Math.PI / 20_000))))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.02, 1})
    void anOutageIsHeldBackHoweverLongItLasts(double rate) {
        clicks(5000, 0.25);
        clicks(1000, rate);

        assertThat(clicks(100_000, rate)).hasSize(500).allMatch(reason -> reason.contains("left their range"));
        clicks(60_000, 0.25);
        assertThat(gate.objection()).isEmpty();
    }

    @Test
    void aGoodLossDoesNotEndTheHoldSoonAfterALongOutageAndAGlitchDoesNotRenewIt() {
        withLoss(10_000, 0.5);
        clicks(40_000, 0);
        assertThat(withLoss(16_000, 0.5)).hasSize(80);
        clicks(400, 0);
        withLoss(8000, 0.5);
        assertThat(gate.objection()).isEmpty();
    }

    @Test
    void aTotalOutageShowsInItsFirstRound() {
        clicks(20_000, 0.25);

        assertThat(clicks(200, 0)).singleElement().asString().contains("0% of the latest labels are 1");
    }

    @Test
    void anOutageShowsThatBeginsLateInALargeRound() {
        batch = 1000;
        clicks(20_000, 0.25);

        assertThat(clicks(1000, at -> at < 750 ? 0.25 : 0)).hasSize(1);
    }

    @Test
    void aModelIsHeldBackUntilItIsAsGoodAsBeforeTheOutage() {
        withLoss(10_000, 0.5);
        clicks(40_000, 0);

        assertThat(withLoss(20_000, 0.6)).hasSize(100).last().asString().contains("not yet recovered");
        withLoss(6000, 0.51);
        assertThat(gate.objection()).isEmpty();
    }

    @Test
    void anOutageAtTheStartDoesNotBecomeTheUsualRange() {
        assertThat(clicks(20_000, 0)).last().isEqualTo("all 20000 labels so far are the same");
        assertThat(withLoss(10_000, 1.1)).hasSize(50);

        withLoss(6000, 0.6);
        assertThat(gate.objection()).isEmpty();
    }

    @Test
    void aNewRunThatStartsInAnOutageDoesNotReplaceWhatReadersHave() {
        gate = new LabelGate(false, true);

        assertThat(clicks(600, 0)).containsExactly("all 600 labels so far are the same");
    }

    @Test
    void aWarmStartKnowsTheUsualRateFromItsModel() {
        gate = new LabelGate(true, false);
        margin = -1;

        assertThat(clicks(2000, 0.01)).last().asString().contains("left their range");
    }

    @Test
    void onlyANewModelMayBeWorseThanAConstant() {
        assertThat(withLoss(10_000, 1.1)).isEmpty();
        assertThat(withLoss(4000, 0.6)).isEmpty();

        assertThat(withLoss(4000, 1.1)).last().asString().contains("was 1.1, where a constant had 0.69");
    }

    @Test
    void acceptingAChangeDoesNotCoverALaterOutage() {
        clicks(10_000, 0.3);
        clicks(10_000, 0.02);
        long held = version;

        assertThat(gate.accept(held)).isTrue();
        assertThat(clicks(20_000, 0.02)).isEmpty();
        clicks(10_000, 0);
        assertThat(gate.accept(held)).isFalse();
        assertThat(gate.objection()).isPresent();
    }

    @ParameterizedTest
    @CsvSource({"0, 0, are not 0", "-1, 0, differ from the one before", "2000, 500, typical size"})
    void numbersAreWatchedToo(double mean, double spread, String sign) {
        assertThat(numbers(5000, () -> 20 + 5 * random.nextGaussian(), 20)).isEmpty();

        assertThat(numbers(2000, () -> mean + spread * random.nextGaussian(), 20))
                .last()
                .asString()
                .contains(sign);
    }

    @Test
    void oneWildNumberHoldsNothingBack() {
        int[] seen = {0};

        assertThat(numbers(20_000, () -> ++seen[0] == 9000 ? 99_999_999 : 20 + 5 * random.nextGaussian(), 20))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 100})
    void classesMayChangeButNotCollapse(int classes) {
        assertThat(classes(5000, classes, () -> random.nextInt(classes))).isEmpty();
        assertThat(classes(5000, classes, () -> random.nextInt(classes - 1))).isEmpty();

        classes(2000, classes, () -> 2);
        assertThat(gate.objection()).get().asString().contains("are not of class 2");
    }
}
