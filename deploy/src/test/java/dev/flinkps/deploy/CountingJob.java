package dev.flinkps.deploy;

import dev.flinkps.data.Codec;
import dev.flinkps.data.Dataset;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.harness.internal.junit.Sampling;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A job for a process of its own: adds 1 to each example's key, and goes on from a checkpoint if it is given one. */
final class CountingJob {
    static final int KEYS = 1000;
    static final int EPOCHS = Sampling.times(120, 300);
    private static final ParameterTable COUNTS = ParameterTable.sparse("counts", 1);

    private CountingJob() {}

    record Counter() implements Worker<Long, Void> {
        @Override
        public void request(List<Long> keys, Request request) {}

        @Override
        public void compute(List<Long> keys, Step<Void> step) {
            Rows rows = step.rows(COUNTS);
            keys.forEach(key -> rows.push(rows.positionOf(key), 0, 1));
            LockSupport.parkNanos(1_000_000);
        }
    }

    public static void main(String[] args) throws Exception {
        Configuration config = Configuration.fromMap(Map.of(
                "execution.checkpointing.interval", "100ms",
                "execution.checkpointing.dir", Path.of("checkpoints").toUri().toString(),
                "jobmanager.bind-host", "127.0.0.1",
                "rest.bind-address", "127.0.0.1"));
        if (args.length > 1) {
            config.set(
                    StateRecoveryOptions.SAVEPOINT_PATH,
                    Path.of(args[1]).toUri().toString());
        }
        StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(3, config);
        List<List<Long>> parts = List.of(
                LongStream.range(0, 700).boxed().toList(),
                LongStream.range(700, KEYS).boxed().toList());
        ParameterServer.on(env, Dataset.of(Codec.longs(), parts))
                .cacheMemory(MemorySize.parse("4kb"))
                .saveTo("model")
                .run(TrainingPlan.of(new Counter(), COUNTS)
                        .withBatchSize(10)
                        .withEpochs(EPOCHS)
                        .withConsistency(Consistency.parse(args[0])));
        env.execute();
    }
}
