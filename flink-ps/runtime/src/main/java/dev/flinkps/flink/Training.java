package dev.flinkps.flink;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.ProgressAccumulator;
import dev.flinkps.flink.internal.VersionGraph;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Progress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** A loop that has been added to a job. */
public final class Training<O> {
    private final DataStream<O> outputs;
    private final DataStream<Epoch> epochs;
    private final @Nullable VersionGraph versions;
    private final String loop;

    Training(DataStream<O> outputs, DataStream<Epoch> epochs, @Nullable VersionGraph versions, String loop) {
        this.versions = versions;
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

    /** What {@link ParameterServer#publish} asked for. */
    public Versions versions() {
        if (versions == null) {
            throw new BadInputException("This loop publishes no versions. Call ParameterServer.publish before run.");
        }
        return new Versions(versions);
    }

    /** Asks the job how far it is. While it runs, the answer is as old as Flink's last heartbeat. */
    public CompletableFuture<Progress> progress(JobClient job) {
        return job.getAccumulators().thenApply(this::progress);
    }

    /** How far a job is, according to the accumulators of its client or its result. */
    public Progress progress(Map<String, Object> accumulators) {
        return (Progress) accumulators.getOrDefault(ProgressAccumulator.latestOf(loop), Progress.NONE);
    }

    /** How far the checkpoint or savepoint was that the job last restored, or {@link Progress#NONE}. */
    public Progress restoredProgress(Map<String, Object> accumulators) {
        return (Progress) accumulators.getOrDefault(ProgressAccumulator.restoredOf(loop), Progress.NONE);
    }
}
