package dev.flinkps.ml.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.data.Dataset;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.harness.Outcome;
import dev.flinkps.harness.Scenario;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.metric.Metrics;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.model.Model;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.JoinPlan;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JoinTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final int PARTITIONS = 10;
    private static final AtomicInteger SLOPES_UNTIL_CRASH = new AtomicInteger();

    @TempDir
    Path folder;

    /** Each partition has a tenth of the features to itself. */
    private static Dataset<SparseExample> data(int rows) {
        Random random = new Random(1);
        return Dataset.of(
                SparseExample.CODEC,
                IntStream.range(0, PARTITIONS)
                        .mapToObj(part -> Stream.generate(() -> {
                                    long[] keys = random.longs(4, 200L * part, 200L * part + 200)
                                            .toArray();
                                    return new SparseExample(
                                                    keys[0] % 2, keys, new float[] {1, 2, random.nextFloat(), -1})
                                            .withWeight(1 + random.nextInt(2));
                                })
                                .limit(rows)
                                .toList())
                        .toList());
    }

    private Model join(JoinPlan<SparseExample> plan, int rows, int partitions, int owners) throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        ParameterServer.on(env, data(rows))
                .workers(partitions)
                .servers(owners)
                .shards(16)
                .saveTo(folder.toString())
                .overwrite(true)
                .run(plan);
        env.execute();
        return Model.open(folder);
    }

    @ParameterizedTest
    @CsvSource({"LOGISTIC, SGD, false", "LINEAR, SGD, false", "LOGISTIC, FTRL, true", "LINEAR, ADAGRAD, true"})
    void joinAndAFullBatchOnTheParameterServerGiveTheSameWeights(ModelKind kind, Optimizer optimizer, boolean scaled)
            throws Exception {
        Learner learner = Learner.of(kind)
                .withOptimizer(optimizer)
                .withScaling(scaled)
                .withDamping(0)
                .withRate(optimizer == Optimizer.SGD ? 0.0005 : 0.1);
        Outcome<ScoredBatch> expected = Scenario.of(
                        learner.plan().withBatchSize(1 << 20).withEpochs(20), data(100))
                .withWorkers(3)
                .start(0)
                .run();
        Model model = join(learner.joinPlan(20, false), 100, 3, 4);
        for (String table : List.of("weights", "bias")) {
            assertThat(model.rows(table)).isEqualTo(expected.rows(table).size());
            model.forEachRow(
                    table,
                    (key, values) -> assertThat(values).containsExactly(expected.row(table, key), within(1e-5f)));
        }
        assertThat(model.progress().examples()).isEqualTo(20 * 1000);
    }

    @Test
    void itMovesLittleMoreThanATenthOfWhatAFullBroadcastDoes() throws Exception {
        Learner learner = Learner.of(ModelKind.LOGISTIC).withScaling(false);
        Model join = join(learner.joinPlan(10, false), 200, PARTITIONS, 2);
        Model broadcast = join(learner.joinPlan(10, true), 200, PARTITIONS, 2);
        double share = join.progress().metrics().sum(Metrics.BYTES_MOVED)
                / broadcast.progress().metrics().sum(Metrics.BYTES_MOVED);
        assertThat(join.sha256()).isEqualTo(broadcast.sha256());
        assertThat(share).isBetween(0.09, 0.15);
    }

    private record Crashing(
            JoinPlan<SparseExample> plan,
            @Override ParameterTable weights,
            @Override ParameterTable bias,
            @Override int iterations)
            implements JoinPlan<SparseExample> {
        @Override
        public void split(SparseExample example, JoinPlan.Parts parts) {
            plan.split(example, parts);
        }

        @Override
        public float slope(float label, float weight, double margin, MetricRecorder metrics) {
            if (SLOPES_UNTIL_CRASH.decrementAndGet() == 0) {
                throw new IllegalStateException("a planned crash");
            }
            return plan.slope(label, weight, margin, metrics);
        }
    }

    @Test
    void aCrashResumesFromACheckpointToTheSameBits() throws Exception {
        for (int iterations = 400; ; iterations *= 2) {
            JoinPlan<SparseExample> plan =
                    Learner.of(ModelKind.LOGISTIC).withScaling(false).joinPlan(iterations, false);
            int crashAt = (iterations - 20) * 100 + 7;
            SLOPES_UNTIL_CRASH.set(crashAt);
            Model crashed = join(new Crashing(plan, plan.weights(), plan.bias(), iterations), 10, 3, 2);
            assertThat(crashed.progress().examples()).isEqualTo(iterations * 100L);
            assertThat(crashed.sha256()).isEqualTo(join(plan, 10, 3, 2).sha256());
            // A fast machine may have taken no checkpoint of an iteration yet, and then repeats them all.
            if (-SLOPES_UNTIL_CRASH.get() < iterations * 100) {
                return;
            }
            assertThat(iterations).isLessThan(10_000);
        }
    }
}
