package dev.flinkps.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.flink.ParameterServer;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A savepoint in which two workers have the examples 1 to 3 pending, each with a thousand times its value as its timestamp. */
class StoredEventTimesTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final CountDownLatch SENT = new CountDownLatch(1);

    private record Echo() implements Worker<Long, Long> {
        @Override
        public void request(List<Long> batch, Request request) {}

        @Override
        public void compute(List<Long> batch, Step<Long> step) {
            batch.forEach(step::emit);
        }
    }

    private static final class WithTime extends ProcessFunction<Long, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(Long output, ProcessFunction<Long, String>.Context context, Collector<String> out) {
            out.collect(output + " at " + context.timestamp());
        }
    }

    private static DataStream<String> loop(DataStream<Long> numbers, int workers) {
        return ParameterServer.on(
                        numbers.assignTimestampsAndWatermarks(WatermarkStrategy.<Long>forMonotonousTimestamps()
                                .withTimestampAssigner((number, none) -> 1000 * number)))
                .workers(workers)
                .servers(1)
                .shards(2)
                .linger(Duration.ofHours(1))
                .run(TrainingPlan.of(new Echo(), ParameterTable.sparse("w", 1)).withBatchSize(100))
                .outputs()
                .process(new WithTime());
    }

    private static void assertRestoresOnOneWorker(String savepoint) throws Exception {
        StreamExecutionEnvironment env = FLINK.environment(new Configuration()
                .set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint)
                .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true));
        assertThat(loop(env.fromData(4L).uid("another source"), 1).executeAndCollect(10))
                .containsExactlyInAnyOrder("1 at 1000", "2 at 2000", "3 at 3000", "4 at 4000");
    }

    @Test
    void theStoredSampleGivesItsExamplesTheirTimestamps() throws Exception {
        assertRestoresOnOneWorker(
                Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.3/timed-savepoint")
                        .toString());
    }

    @Test
    void soDoesOneThatThisCheckoutTakes(@TempDir Path folder) throws Exception {
        StreamExecutionEnvironment env = FLINK.environment();
        env.setParallelism(1);
        loop(
                env.fromSequence(1, Long.MAX_VALUE).uid("source").filter(number -> {
                    if (number > 3) {
                        SENT.countDown();
                    }
                    return number <= 3;
                }),
                2);
        JobClient job = env.executeAsync();
        SENT.await();
        // A savepoint is refused until every task runs.
        String savepoint = null;
        while (savepoint == null) {
            assertThat(job.getJobStatus().get().isTerminalState()).isFalse();
            savepoint = job.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                    .exceptionally(starting -> null)
                    .get();
        }
        assertRestoresOnOneWorker(savepoint);
    }
}
