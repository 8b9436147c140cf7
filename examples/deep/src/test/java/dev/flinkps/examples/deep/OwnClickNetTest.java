package dev.flinkps.examples.deep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.djl.nn.Activation;
import ai.djl.nn.Blocks;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.nn.norm.BatchNorm;
import dev.flinkps.cli.Main;
import dev.flinkps.deep.net.BlockNet;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.ml.learn.DenseNet;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.model.Model;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class OwnClickNetTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private final Random random = new Random(1);

    private float[] randomValues(int count) {
        float[] values = new float[count];
        IntStream.range(0, count).forEach(i -> values[i] = random.nextFloat() - 0.5f);
        return values;
    }

    @Test
    void theBlocksGradientsMatchFiniteDifferences() {
        BlockNet net = BlockNet.of(OwnClickNet::block);
        List<float[]> tensors = net.tensors(2, 3).stream()
                .map(tensor -> randomValues(tensor.all().size()))
                .toList();
        List<float[]> byTensors =
                tensors.stream().map(tensor -> new float[tensor.length]).toList();
        float[][] inputs = {randomValues(6), randomValues(6)};
        float[][] byInputs = new float[2][6];
        float[] outputs = new float[2];
        try (DenseNet.Pass pass = net.open(2, 3)) {
            pass.load(tensors);
            pass.forward(inputs, 2, outputs, true);
            pass.backward(new float[] {1, -2}, byInputs, byTensors);
            for (int array = 0; array < tensors.size() + 2; array++) {
                float[] values = array < 2 ? inputs[array] : tensors.get(array - 2);
                values[0] += 0x1p-7f;
                pass.forward(inputs, 2, outputs, false);
                float above = outputs[0] - 2 * outputs[1];
                values[0] -= 0x1p-6f;
                pass.forward(inputs, 2, outputs, false);
                values[0] += 0x1p-7f;
                assertThat(array < 2 ? byInputs[array][0] : byTensors.get(array - 2)[0])
                        .isNotZero()
                        .isCloseTo((above - outputs[0] + 2 * outputs[1]) * 0x1p6f, within(2e-3f));
            }
        }
    }

    @Test
    void aBlockThatCannotBeServedIsRefused() {
        assertThatThrownBy(() ->
                        BlockNet.of(() -> Linear.builder().setUnits(1).build()).tensors(2, 3))
                .hasMessageContaining("one number for an example");
        assertThatThrownBy(() -> BlockNet.of(() -> new SequentialBlock()
                                .add(Blocks.batchFlattenBlock())
                                .add(BatchNorm.builder().build())
                                .add(Linear.builder().setUnits(1).build()))
                        .tensors(2, 3))
                .hasMessageContaining("LayerNorm");
    }

    @Test
    void theExampleLearnsWhatOnlyThreeColumnsTogetherTell(@TempDir Path folder) throws Exception {
        Stream<String> rows = Stream.generate(() -> random.ints(3, 0, 4).toArray())
                .limit(20_000)
                .map(x -> (x[0] + x[1] + x[2]) % 2 + ",a" + x[0] + ",b" + x[1] + ",c" + x[2]);
        String data = Files.write(
                        folder.resolve("log.csv"),
                        Stream.concat(Stream.of("label,a,b,c"), rows).toList())
                .toString();
        Path model = folder.resolve("model");

        assertThat(OwnClickNet.train(FLINK.environment(), data, data, model.toString()))
                .isGreaterThan(0.95);
        assertThatThrownBy(() -> Predictor.of(Model.open(model).properties())).hasMessageContaining("a net of its own");
    }

    public static final class TwoOutputs extends BlockNet {
        public TwoOutputs() {
            super(() -> new SequentialBlock()
                    .add(Blocks.batchFlattenBlock())
                    .add(Linear.builder().setUnits(32).build())
                    .add(Activation.geluBlock())
                    .add(Linear.builder().setUnits(2).build()));
        }
    }

    @Test
    void aNetWithAClassGetsEachPlaceOfAHistoryAndIsScoredWithoutItsLearner(@TempDir Path folder) throws Exception {
        Stream<String> rows = Stream.generate(() -> random.ints(3, 1, 5).toArray())
                .limit(10_000)
                .map(x -> "%d,%d|%d,%d,%d".formatted(x[0], x[1], x[2], x[1] % 2, x[2] % 2));
        Path data = Files.write(
                folder.resolve("log.csv"),
                Stream.concat(Stream.of("item,seen,older,newer"), rows).toList());
        String train =
                "train --model dcn --label older,newer --sequence seen:item:2 --pooling none --epochs 3 --net %s --data %s --output %s/model"
                        .formatted(TwoOutputs.class.getName(), data, folder);
        StringWriter said = new StringWriter();

        assertThat(Main.run(new PrintWriter(said), new PrintWriter(said), train.split(" ", -1)))
                .as(said::toString)
                .isZero();

        Map<String, Float> scores =
                RecordScorer.open(folder.resolve("model")).scoreHeads("{\"item\": 1, \"seen\": [3, 2]}");
        assertThat(scores.get("older")).isGreaterThan(0.9f);
        assertThat(scores.get("newer")).isLessThan(0.1f);
    }
}
