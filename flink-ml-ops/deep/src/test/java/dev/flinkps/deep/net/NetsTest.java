package dev.flinkps.deep.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.djl.nn.Activation;
import dev.flinkps.data.DivergenceException;
import dev.flinkps.deep.data.ImageSet;
import dev.flinkps.deep.optimize.DeepTraining;
import dev.flinkps.deep.optimize.LocalOptimizer;
import dev.flinkps.deep.optimize.LogEntry;
import dev.flinkps.deep.optimize.Method;
import dev.flinkps.deep.optimize.Objective;
import dev.flinkps.deep.optimize.Setting;
import dev.flinkps.harness.Outcome;
import dev.flinkps.harness.Scenario;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetsTest {
    record Noise(@Override int classes, @Override int side) implements ImageSet {
        @Override
        public int channels() {
            return 3;
        }

        @Override
        public long size(boolean training) {
            return 64;
        }

        @Override
        public ImageSet.Reader open() {
            return (training, index, random, pixels) -> {
                IntStream.range(0, pixels.length)
                        .forEach(i -> pixels[i] =
                                (float) (random.nextDouble() + Math.sin(i * (1.0 + (int) (index % classes)))));
                return (int) (index % classes);
            };
        }
    }

    @ParameterizedTest
    @CsvSource({
        "CNN7, 10, 28, 351946",
        "RESNET20, 10, 28, 269722",
        "VGG16, 10, 28, 15253578",
        "VGG16, 10, 32, 15253578",
        "RESNET50, 1000, 224, 25557032"
    })
    void theNetsHaveTheirParameterCounts(Nets net, int classes, int side, int parameters) {
        assertThat(ImageClassifier.of(net, new Noise(classes, side), 1).weights().stream()
                        .mapToInt(Objective.Tensor::size)
                        .sum())
                .isEqualTo(parameters);
        assertThat(System.getProperty("ai.djl.offline")).isEqualTo("true");
        assertThat(System.getProperty("OPT_OUT_TRACKING")).isEqualTo("true");
    }

    private static Outcome<Void> train(Method method, int workers, int batch) {
        Net plain = (images, classes, layers) ->
                layers.linear("fc", Activation.tanh(layers.conv("conv", images, 4, 3, 2, 0, true)), classes);
        DeepTraining training = DeepTraining.of(method, ImageClassifier.of(plain, new Noise(3, 12), 1), workers)
                .with(Setting.BATCH_SIZE, batch)
                .with(Setting.LR, 0.02)
                .with(Setting.EPOCHS, 5)
                .withLocalOptimizer(LocalOptimizer.momentum(0.9, 1e-4));
        return Scenario.of(training.plan()).withWorkers(workers).start(0).run();
    }

    @Test
    void dataParallelOnTwoWorkersIsSequentialSgdAtTwiceTheBatch() {
        Outcome<Void> parallel = train(Method.DATA_PARALLEL, 2, 8);
        assertThat(parallel.row("net", 0))
                .containsExactly(train(Method.SGD, 1, 16).row("net", 0), within(1e-5f));
        List<LogEntry> log = LogEntry.recentOf(parallel.progress());
        assertThat(log.get(4).loss()).isLessThan(log.get(0).loss() / 4);
    }

    @Test
    void aHugeLossIsDivergenceThoughItIsFinite() throws IOException {
        Objective objective = ImageClassifier.of(
                (images, classes, layers) -> layers.linear("fc", images, classes), new Noise(3, 4), 1);
        float[] weights = objective.initialWeights(0);
        IntStream.range(0, weights.length).forEach(i -> weights[i] *= 1e8f);
        try (Objective.Session session = objective.open(0)) {
            assertThatThrownBy(() -> session.gradient(weights, new float[0], 0, 32, new float[weights.length]))
                    .isInstanceOf(DivergenceException.class);
            assertThatThrownBy(() -> session.test(weights, new float[0], 32, 0, 1, () -> {}))
                    .isInstanceOf(DivergenceException.class);
        }
    }

    @Test
    void statisticsAreEstimatedAnewForATest() throws IOException {
        // Two batches, whose pixels have a mean of 0.5 but for the sine.
        Objective objective = ImageClassifier.of(
                (images, classes, layers) -> layers.linear("fc", layers.batchNorm("bn", images, 1), classes),
                new Noise(2, 28),
                1);
        float[] statistics = {100, 100, 100, 100, 100, 100};
        try (Objective.Session session = objective.open(0)) {
            assertThat(session.test(objective.initialWeights(0), statistics, 32, 1, 3, () -> {})
                            .examples())
                    .isEqualTo(21);
        }
        assertThat(statistics).containsExactly(new float[] {0.5f, 0.5f, 0.5f, 0.583f, 0.583f, 0.583f}, within(0.02f));
    }

    @Property(seed = "1", tries = 40)
    void eachEpochHasEveryImageOnce(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 700) int size, @ForAll @IntRange(max = 5) int epoch) {
        ExampleOrder order = new ExampleOrder(seed, size);
        assertThat(LongStream.range(0, size)
                        .map(i -> order.imageAt((long) epoch * size + i))
                        .sorted()
                        .toArray())
                .isEqualTo(LongStream.range(0, size).toArray());
    }
}
