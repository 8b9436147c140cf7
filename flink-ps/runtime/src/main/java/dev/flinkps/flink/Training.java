package dev.flinkps.flink;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.graph.LoopGraph;
import dev.flinkps.flink.internal.graph.VersionGraph;
import dev.flinkps.flink.internal.loop.RowOutput;
import dev.flinkps.flink.internal.task.LatestAccumulator;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Progress;
import dev.flinkps.publish.VersionTally;
import dev.flinkps.worker.Step;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** A loop that has been added to a job. */
public final class Training<O> {
    /** Null for training by join. */
    private final @Nullable LoopGraph<O> graph;

    private final String loop;
    private @Nullable DataStream<ModelRow> rows;

    Training(@Nullable LoopGraph<O> graph, String loop) {
        this.graph = graph;
        this.loop = loop;
    }

    private LoopGraph<O> graph() {
        if (graph == null) {
            throw new BadInputException("Training by join has no streams: it saves a model, and reports its progress.");
        }
        return graph;
    }

    /**
     * The model as a stream, from each server its own rows: all of them once, when training ends. A loop that publishes gives
     * the changed rows of each version instead, as soon as they are cut and whatever its gate says.
     */
    public DataStream<ModelRow> rows() {
        if (rows == null) {
            rows = graph().rows(new RowOutput<>(TypeInformation.of(ModelRow.class), ModelRow::new));
        }
        return rows;
    }

    /**
     * What the workers emit. The outputs of a stream {@link Step#emit carry} its timestamps, and its watermarks follow the examples
     * that came before them.
     */
    public DataStream<O> outputs() {
        return graph().outputs();
    }

    /** One element for each epoch, as it ends. */
    public DataStream<Epoch> epochs() {
        return graph().epochs();
    }

    /** What {@link ParameterServer#publish} asked for. */
    public Versions versions() {
        VersionGraph versions = graph().versions();
        if (versions == null) {
            throw new BadInputException("This loop publishes no versions. Call ParameterServer.publish before run.");
        }
        return new Versions(versions);
    }

    /** How many versions have passed, and which were held back, according to the accumulators of the job's client or its result. */
    public VersionTally versionTally(Map<String, Object> accumulators) {
        // The directory comes first, since only its tally has what a rollback has held back.
        return Stream.of("directory", "kafka", "local")
                .flatMap(kind ->
                        Stream.ofNullable((VersionTally) accumulators.get(LatestAccumulator.versionsOf(loop, kind))))
                .findFirst()
                .orElse(VersionTally.NONE);
    }

    /** Asks the job how far it is. While it runs, the answer is as old as Flink's last heartbeat. */
    public CompletableFuture<Progress> progress(JobClient job) {
        return job.getAccumulators().thenApply(this::progress);
    }

    /** How far a job is, according to the accumulators of its client or its result. */
    public Progress progress(Map<String, Object> accumulators) {
        return (Progress) accumulators.getOrDefault(LatestAccumulator.progressOf(loop), Progress.NONE);
    }

    /** How far the checkpoint or savepoint was that the job last restored, or {@link Progress#NONE}. */
    public Progress restoredProgress(Map<String, Object> accumulators) {
        return (Progress) accumulators.getOrDefault(LatestAccumulator.restoredOf(loop), Progress.NONE);
    }
}
