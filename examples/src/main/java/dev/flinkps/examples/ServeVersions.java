package dev.flinkps.examples;

import dev.flinkps.data.Dataset;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Scoring;
import dev.flinkps.flink.Training;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.HeldOutJudge;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.publish.Gate;
import dev.flinkps.publish.Publishing;
import dev.flinkps.publish.VersionReader;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;

/** How to gate what a job publishes to a directory, and the three ways to read it. */
public final class ServeVersions {
    private static final Learner LEARNER = Learner.of(ModelKind.LOGISTIC);
    private static final Predictor PREDICTOR = LEARNER.predictor();

    private ServeVersions() {}

    static DataStream<Tuple2<Long, Float>> trainAndScore(
            DataStream<SparseExample> examples, DataStream<SparseExample> requests, String directory)
            throws IOException {
        Training<ScoredBatch> training = ParameterServer.on(examples)
                .publish(Publishing.every(Duration.ofSeconds(10)))
                .run(LEARNER.plan());
        return training.versions().toDirectory(directory, 10).score("score", requests, PREDICTOR, Types.FLOAT);
    }

    static Training<ScoredBatch> trainBehindAGate(
            DataStream<SparseExample> examples, Dataset<SparseExample> heldOut, String directory) throws IOException {
        Gate gate = Gate.of(HeldOutJudge.of(PREDICTOR, heldOut)).withLimits(HeldOutJudge.MEAN_SCORE, 0.1, 0.4);
        Training<ScoredBatch> training = ParameterServer.on(examples)
                .publish(Publishing.every(Duration.ofSeconds(10)).withGate(gate))
                .run(LEARNER.plan());
        training.versions().toDirectory(directory, 10, Duration.ofDays(1));
        return training;
    }

    static DataStream<Tuple2<Long, Float>> scoreInAnotherJob(DataStream<SparseExample> requests, String directory) {
        return Scoring.fromDirectory(directory).score("score", requests, PREDICTOR, Types.FLOAT);
    }

    static Optional<Float> scoreInAService(VersionReader reader, SparseExample request) {
        return reader.current().map(version -> PREDICTOR.score(request, version));
    }
}
