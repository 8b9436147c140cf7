package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.publish.Gate;
import dev.flinkps.publish.Judge;
import dev.flinkps.publish.ModelView;
import dev.flinkps.publish.Publishing;
import dev.flinkps.publish.Scorer;
import dev.flinkps.publish.VersionInfo;
import dev.flinkps.publish.VersionTally;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each round adds 1 to all of 100 keys, and the judge likes them best at 20. */
class GateOnFlinkTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final AtomicBoolean CRASHED = new AtomicBoolean();
    private static final Queue<Float> SCORED_WITH = new ConcurrentLinkedQueue<>();
    private static final Scorer<Long, Float> MEAN = (input, model) -> (float) LongStream.range(0, 100)
            .mapToDouble(key -> model.value("w", key, 0))
            .average()
            .orElseThrow();

    @TempDir
    Path folder;

    private record NearTwenty(@Override String fingerprint) implements Judge {
        @Override
        public void request(Request request) {
            request.pull(Jobs.COUNTS, LongStream.range(0, 100).toArray());
        }

        @Override
        public Map<String, Double> measure(ModelView version) {
            return Map.of(LOSS, 100.0 + Math.abs(MEAN.score(0L, version) - 20));
        }
    }

    /** It has a training loss of 0, and may crash once, as soon as a version that is held back has been committed. */
    private record Climb(String directory, boolean crashes) implements Worker<Long, Long> {
        @Override
        public void request(List<Long> batch, Request request) {}

        @Override
        public void compute(List<Long> batch, Step<Long> step) {
            if (crashes && !CRASHED.get() && step.round() > 40) {
                // Only slows it, so that a checkpoint comes before the data ends.
                LockSupport.parkNanos(20_000_000);
                if (assertDoesNotThrow(() -> Models.history(directory)).stream().anyMatch(VersionInfo::heldBack)) {
                    CRASHED.set(true);
                    throw new IllegalStateException("a planned crash");
                }
            }
            Rows rows = step.rows(Jobs.COUNTS);
            LongStream.range(0, 100).forEach(key -> rows.push(rows.positionOf(key), 0, 1));
            step.record("loss", 0);
            step.emit(step.round());
        }
    }

    private Training<Long> train(ParameterServer<Long> server, Publishing when, boolean crashes) throws IOException {
        Training<Long> training = server.workers(1)
                .servers(3)
                .publish(when)
                .run(TrainingPlan.of(new Climb(folder.toString(), crashes), Jobs.COUNTS)
                        .withBatchSize(1));
        training.versions().toDirectory(folder.toString(), 1000);
        return training;
    }

    private static Publishing judgedOn(String data) {
        return Publishing.everyRounds(10).withGate(Gate.of(new NearTwenty(data)));
    }

    private float served() throws IOException {
        return MEAN.score(0L, Models.openVersion(folder.toString()));
    }

    @Test
    void theBaselineSurvivesACrash() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        Training<Long> training = train(ParameterServer.on(env, Jobs.ones(605)), judgedOn("data"), true);
        VersionTally tally = training.versionTally(env.execute().getAllAccumulatorResults());
        assertThat(CRASHED).isTrue();
        assertThat(served()).isEqualTo(20);
        List<VersionInfo> history = Models.history(folder.toString());
        assertThat(tally.passed()).isEqualTo(2);
        assertThat(tally.heldBack()).isEqualTo(history.size() - 2);
        assertThat(tally.newestIfHeldBack()).contains(history.get(history.size() - 1));
        assertThat(tally.newestIfHeldBack().orElseThrow().reasons())
                .containsExactly("loss on the gate's data is 685, more than 5% above the 100 of version 2");
    }

    @Test
    void aScorerInTheJobGetsOnlyWhatPassed() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        Training<Long> training = train(ParameterServer.on(env, Jobs.ones(55)), judgedOn("data"), false);
        training.versions()
                .score("score", training.outputs(), MEAN, Types.FLOAT)
                .filter(score -> !SCORED_WITH.add(score.f1));
        env.execute();
        assertThat(SCORED_WITH).hasSize(55).isSubsetOf(10f, 20f);
    }

    @ParameterizedTest
    @ValueSource(strings = {"data", "other data"})
    void aNewRunFromAVersionIsComparedWithWhatReadersHave(String data) throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        train(ParameterServer.on(env, Jobs.ones(20)), judgedOn("data"), false);
        env.execute();
        train(
                ParameterServer.on(env, Jobs.ones(8)).overwrite(true).warmStartFrom(folder.toString()),
                judgedOn(data),
                false);
        env.execute();
        assertThat(served()).isEqualTo(20);
        assertThat(Models.history(folder.toString()))
                .last()
                .extracting(VersionInfo::figures)
                .isEqualTo(Map.of("loss", 108.0));
    }

    @Test
    void aTrainingLossMayBeTooLow() throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        train(ParameterServer.on(env, Jobs.ones(5)), Publishing.everyEpochs(1).withGate("loss", 0.1, 0.7), false);
        env.execute();
        assertThat(Models.history(folder.toString()))
                .flatMap(VersionInfo::reasons)
                .containsExactly("loss in training is 0, below the limit of 0.1");
    }
}
