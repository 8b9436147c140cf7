package dev.flinkps.harness.internal.cluster;

import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Submits an environment's jobs to a MiniCluster that outlives them. */
public record MiniClusterExecutor(MiniCluster flink)
        implements PipelineExecutorServiceLoader, PipelineExecutorFactory, PipelineExecutor {
    public static final String NAME = "flink-ps-harness";

    @Override
    public PipelineExecutorFactory getExecutorFactory(Configuration config) {
        return this;
    }

    @Override
    public Stream<String> getExecutorNames() {
        return Stream.of(NAME);
    }

    @Override
    public String getName() {
        return NAME;
    }

    @Override
    public boolean isCompatibleWith(Configuration config) {
        return true;
    }

    @Override
    public PipelineExecutor getExecutor(Configuration config) {
        return this;
    }

    @Override
    public CompletableFuture<JobClient> execute(Pipeline pipeline, Configuration config, ClassLoader loader) {
        StreamGraph graph = (StreamGraph) pipeline;
        graph.setSavepointRestoreSettings(SavepointRestoreSettings.fromConfiguration(config));
        return flink.submitJob(graph.getJobGraph())
                .thenApply(job -> new MiniClusterJobClient(
                        job.getJobID(), flink, loader, MiniClusterJobClient.JobFinalizationBehavior.NOTHING));
    }
}
