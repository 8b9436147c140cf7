package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.data.Dataset;
import dev.flinkps.harness.Disturbance;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.harness.Outcome;
import dev.flinkps.harness.Replay;
import dev.flinkps.harness.Scenario;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The main job on real data: the a9a census set. */
class A9aTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    @TempDir
    Path folder;

    private Run train(String options) {
        return Run.of(
                "train --model logistic --epochs 5 --json --overwrite " + options,
                "--data",
                SharedData.file("a9a/a9a.gz"),
                "--test",
                SharedData.file("a9a/a9a.t.gz"),
                "--output",
                folder.resolve("model"));
    }

    private static Dataset<SparseExample> data() throws IOException {
        return ExampleFiles.at(
                        SharedData.file("a9a/a9a.gz").toString(),
                        RecordFormat.libSvm().withLabels(Labels.BINARY))
                .shuffled(0);
    }

    private static TrainingPlan<SparseExample, ScoredBatch> defaultPlan() throws IOException {
        return Learner.of(ModelKind.LOGISTIC)
                .withScaling(false)
                .withDamping(Learner.USUAL_DAMPING)
                .plan()
                .withBatchSize(64)
                .withEpochs(5);
    }

    /** liblinear reaches a log loss of 0.3241 and an AUC of 0.9022. */
    @ParameterizedTest
    @ValueSource(strings = {"bsp", "ssp:2", "async"})
    void theDefaultsComeCloseToLiblinear(String consistency) throws IOException {
        JsonNode result =
                train("--workers 2 --servers 2 --consistency " + consistency).json();
        assertThat(result.get("examples").asInt()).isEqualTo(5 * 32_561);
        assertThat(result.get("test_logloss").asDouble()).isLessThanOrEqualTo(0.326);
        assertThat(result.get("test_auc").asDouble()).isGreaterThanOrEqualTo(0.901);
    }

    @ParameterizedTest
    @ValueSource(strings = {"adagrad", "sgd", "momentum", "nesterov", "rmsprop", "adam", "adamw"})
    void everyOptimizerWorksUntuned(String optimizer) throws IOException {
        assertThat(train("--optimizer " + optimizer).json().get("test_logloss").asDouble())
                .isLessThan(0.335);
    }

    @Test
    void synchronousBitsDependOnNeitherServersCheckpointsCacheNorFailures() throws Exception {
        Scenario<SparseExample, ScoredBatch> scenario = Scenario.of(defaultPlan(), data());
        String simulated = scenario.start(0).run().modelSha256();
        for (String options : List.of(
                "--servers 1",
                "--servers 2",
                "--servers 2",
                "--servers 3",
                "--checkpoint-interval 200ms",
                "--cache-memory 256b")) {
            assertThat(train(options).sha256()).as(options).isEqualTo(simulated);
        }
        assertThat(FLINK.run(scenario, Disturbance.crash()).modelSha256()).isEqualTo(simulated);
    }

    @Test
    void anAsyncRunThatCrashedReplaysToItsBits() throws Exception {
        TrainingPlan<SparseExample, ScoredBatch> plan =
                defaultPlan().withBatchSize(64).withConsistency(Consistency.async());
        Outcome<ScoredBatch> real = FLINK.record(
                Scenario.of(plan, data()).withWorkers(3),
                folder.resolve("trace"),
                Disturbance.crash(),
                Disturbance.crash());
        assertThat(Replay.of(folder.resolve("trace"), plan, data()).run().modelSha256())
                .isEqualTo(real.modelSha256());
    }
}
