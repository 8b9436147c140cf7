package dev.flinkps.examples.deep;

import ai.djl.nn.Activation;
import ai.djl.nn.Block;
import ai.djl.nn.Blocks;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.nn.norm.LayerNorm;
import dev.flinkps.deep.net.BlockNet;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.learn.Evaluation;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.model.Model;
import java.nio.file.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Trains a net of one's own over the embeddings of a CSV file's columns. Arguments: that file, a test file, and the model's folder. */
public final class OwnClickNet {
    private OwnClickNet() {}

    public static Block block() {
        return new SequentialBlock()
                .add(Blocks.batchFlattenBlock())
                .add(Linear.builder().setUnits(64).build())
                .add(LayerNorm.builder().build())
                .add(Activation.geluBlock())
                .add(Linear.builder().setUnits(1).build());
    }

    public static void main(String[] args) throws Exception {
        System.out.println(
                "AUC " + train(StreamExecutionEnvironment.getExecutionEnvironment(), args[0], args[1], args[2]));
    }

    /** Returns the AUC on the test file. */
    public static double train(StreamExecutionEnvironment env, String data, String test, String output)
            throws Exception {
        ExampleFiles files = ExampleFiles.at(data, RecordFormat.csv()).withSchema(System.err::println);
        RecordFormat format = files.resolvedFormat();
        Learner learner = Learner.of(ModelKind.DEEPFM)
                .withFields(format.featureFields())
                .withNet(BlockNet.of(OwnClickNet::block));
        ParameterServer.on(env, files.shuffled(1))
                .properties(format.properties())
                .properties(learner.properties())
                .saveTo(output)
                .run(learner.plan().withEpochs(3));
        env.execute("own click net");

        Evaluation quality =
                learner.predictor().evaluation(Model.open(Path.of(output)).view());
        ExampleFiles.at(test, format).forEach(quality::add);
        return quality.auc();
    }
}
