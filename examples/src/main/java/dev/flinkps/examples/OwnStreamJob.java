package dev.flinkps.examples;

import dev.flinkps.flink.ParameterServer;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.TrainingPlan;
import java.time.Duration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Trains the SVM of {@link OwnJob} until it is stopped. Its arguments are a folder of LIBSVM files and the model's directory. */
public final class OwnStreamJob {
    private OwnStreamJob() {}

    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.enableCheckpointing(10_000);
        ParameterTable weights = ParameterTable.sparse("weights", 1).updatedBy(new OwnJob.Adagrad(0.1f));
        ExampleStream input =
                ExampleStream.fromFolder(env, "input", args[0], RecordFormat.libSvm(), Duration.ofSeconds(1));
        ParameterServer.on(input.examples()).saveTo(args[1]).run(TrainingPlan.of(new OwnJob.Svm(weights), weights));
        env.execute("online svm");
    }
}
