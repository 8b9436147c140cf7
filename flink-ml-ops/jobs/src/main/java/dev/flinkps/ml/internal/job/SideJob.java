package dev.flinkps.ml.internal.job;

import dev.flinkps.flink.ParameterServer;
import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.operators.collect.CollectResultIterator;
import org.apache.flink.util.ExceptionUtils;

/** Reads a user's stream before the training job is built, in a job that has none of the user's sinks. */
public final class SideJob {
    private static final int SAMPLE_RECORDS = 5000;
    private static final int SAMPLE_SECONDS = 10;

    private SideJob() {}

    /** The checkpoint or savepoint that the environment's job starts from. Such a job has settled before, and reads nothing first. */
    public static Optional<String> restoredFrom(StreamExecutionEnvironment env) {
        return env.getConfiguration().getOptional(StateRecoveryOptions.SAVEPOINT_PATH);
    }

    /** What comes out of a loop cannot be read alone, since the operators that close the loop are not upstream of it. */
    public static boolean canRead(DataStream<?> stream) {
        return stream.getTransformation().getTransitivePredecessors().stream()
                .allMatch(step -> step.getCoLocationGroupKey() == null);
    }

    /**
     * Hands over all of a bounded stream, and the start of an unbounded one.
     *
     * @param steps what only this job does with the stream
     */
    @SuppressWarnings("try") // Flink declares that closing may throw anything.
    public static <I, O> void read(
            DataStream<I> stream, Function<DataStream<I>, DataStream<O>> steps, Consumer<O> reader) throws IOException {
        Require.that(
                canRead(stream),
                "The records come out of another training loop, so they cannot be read first. Write them to files or a topic.");
        StreamExecutionEnvironment env = stream.getExecutionEnvironment();
        Configuration config = Configuration.fromMap(env.getConfiguration().toMap());
        // With checkpoints, records would reach the client only after each of them.
        config.removeConfig(CheckpointingOptions.CHECKPOINTING_INTERVAL);
        config.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        StreamExecutionEnvironment own =
                new StreamExecutionEnvironment(config, Thread.currentThread().getContextClassLoader());
        env.getCachedFiles().forEach(file -> own.registerCachedFile(file.f1.filePath, file.f0, file.f1.isExecutable));
        boolean bounded = ParameterServer.isBounded(stream);
        CompletableFuture<Void> timeUp = new CompletableFuture<>();
        try (CollectResultIterator<O> records = (CollectResultIterator<O>)
                steps.apply(new DataStream<>(own, stream.getTransformation())).collectAsync()) {
            StreamGraph graph = own.getStreamGraph();
            graph.setJobName("flink-ps reads its input");
            // Only the user's environment knows where jobs run.
            JobClient job = env.executeAsync(graph);
            records.setJobClient(job);
            if (!bounded) {
                CompletableFuture.delayedExecutor(SAMPLE_SECONDS, TimeUnit.SECONDS)
                        .execute(() -> {
                            if (timeUp.complete(null)) {
                                var unused = job.cancel();
                            }
                        });
            }
            for (long count = 0; (bounded || count < SAMPLE_RECORDS) && records.hasNext(); count++) {
                reader.accept(records.next());
            }
        } catch (Exception e) {
            // The cancellation that ends a slow stream's sample shows as a failure.
            if (!timeUp.isDone()) {
                throw new IOException(
                        "Reading the input failed: "
                                + ExceptionUtils.findThrowable(e, cause -> cause.getCause() == null)
                                        .orElse(e)
                                        .getMessage(),
                        e);
            }
        } finally {
            timeUp.complete(null);
        }
    }
}
