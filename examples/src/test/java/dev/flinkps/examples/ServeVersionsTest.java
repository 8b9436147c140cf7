package dev.flinkps.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.data.Dataset;
import dev.flinkps.flink.Models;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.publish.VersionInfo;
import dev.flinkps.publish.VersionReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class ServeVersionsTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    @Test
    void aGateHoldsBackAModelWhoseMeanScoreIsTooHigh(@TempDir Path folder) throws Exception {
        SparseExample click = new SparseExample(1, new long[] {7}, new float[] {1});
        StreamExecutionEnvironment env = FLINK.environment().setParallelism(1);
        ServeVersions.trainBehindAGate(
                env.fromData(click), Dataset.of(SparseExample.CODEC, List.of(List.of(click))), folder.toString());
        env.execute();
        assertThat(Models.history(folder.toString()))
                .flatMap(VersionInfo::reasons)
                .containsExactly("mean_score on the gate's data is 0.5164, above the limit of 0.4");
    }

    @Test
    void allThreeReadersGiveOnePrediction(@TempDir Path folder) throws Exception {
        SparseExample click = new SparseExample(1, new long[] {7}, new float[] {1});
        StreamExecutionEnvironment env = FLINK.environment().setParallelism(1);
        List<Tuple2<Long, Float>> inJob = new ArrayList<>();
        try (CloseableIterator<Tuple2<Long, Float>> scores = ServeVersions.trainAndScore(
                        env.fromData(click), env.fromData(click), folder.toString())
                .executeAndCollect()) {
            scores.forEachRemaining(inJob::add);
        }

        // One damped step of FTRL moves the weight and the bias to 0.1 * 0.5 / (1.5 + 0.1 * 0.5 * 0.5) each.
        assertThat(inJob)
                .singleElement()
                .satisfies(score ->
                        assertThat(score.f1).isCloseTo((float) (1 / (1 + Math.exp(-0.1 / 1.525))), within(1e-6f)));
        assertThat(ServeVersions.scoreInAnotherJob(env.fromData(click), folder.toString())
                        .executeAndCollect(1))
                .isEqualTo(inJob);
        try (VersionReader reader = VersionReader.following(folder, Duration.ofSeconds(1))) {
            assertThat(ServeVersions.scoreInAService(reader, click)).contains(inJob.get(0).f1);
        }
    }
}
