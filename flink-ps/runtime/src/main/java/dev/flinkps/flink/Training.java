package dev.flinkps.flink;

import dev.flinkps.flink.internal.ProgressAccumulator;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Progress;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A loop that has been added to a job. */
public final class Training<O> {
    private final DataStream<O> outputs;
    private final DataStream<Epoch> epochs;
    private final String loop;

    Training(DataStream<O> outputs, DataStream<Epoch> epochs, String loop) {
        this.outputs = outputs;
        this.epochs = epochs;
        this.loop = loop;
    }

    /** What the workers emit. */
    public DataStream<O> outputs() {
        return outputs;
    }

    /** One element for each epoch, as it ends. */
    public DataStream<Epoch> epochs() {
        return epochs;
    }

    /** Asks the job how far it is. While it runs, the answer is as old as Flink's last heartbeat. */
    public CompletableFuture<Progress> progress(JobClient job) {
        return read(job, ProgressAccumulator.latestOf(loop));
    }

    /** How far a job came that has ended. */
    public Progress progress(JobExecutionResult result) {
        return (Progress)
                result.getAllAccumulatorResults().getOrDefault(ProgressAccumulator.latestOf(loop), Progress.NONE);
    }

    /** How far the checkpoint or savepoint was that the job last restored, or {@link Progress#NONE}. */
    public CompletableFuture<Progress> restoredProgress(JobClient job) {
        return read(job, ProgressAccumulator.restoredOf(loop));
    }

    private static CompletableFuture<Progress> read(JobClient job, String accumulator) {
        return job.getAccumulators().thenApply(all -> (Progress) all.getOrDefault(accumulator, Progress.NONE));
    }
}
