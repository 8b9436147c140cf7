package dev.flinkps.cli.internal.flink;

import dev.flinkps.cli.internal.files.ScratchDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.deployment.executors.LocalExecutor;
import org.apache.flink.client.deployment.executors.LocalExecutorFactory;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.rpc.RpcService;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Reference;
import org.apache.flink.util.function.CheckedSupplier;
import org.jspecify.annotations.Nullable;

/** Runs each job on a MiniCluster of its own, as Flink does, but keeps hold of it, since a job's client cannot tell why the job restarts. */
public final class EmbeddedFlink extends LocalExecutorFactory implements PipelineExecutorServiceLoader {
    private static final Set<MiniCluster> CLUSTERS =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    /** Gives the job's result only when Flink has tidied its files up, since the caller may go on to delete their folder. */
    @SuppressWarnings("try") // Flink declares that its close() may be interrupted.
    private static final class OneJobCluster extends MiniCluster {
        OneJobCluster(MiniClusterConfiguration settings) {
            super(settings, () -> Reference.borrowed(rpcSystem()));
        }

        @Override
        public CompletableFuture<JobResult> requestJobResult(JobID job) {
            return super.requestJobResult(job)
                    .thenCompose(result -> closeAsync().handle((unused, failure) -> result));
        }
    }

    private static @Nullable RpcSystem rpcSystem;

    private EmbeddedFlink() {}

    /** Loading it takes a second, so the jobs of a process share one. Its jar lies in a folder that goes when the process ends. */
    private static synchronized RpcSystem rpcSystem() {
        if (rpcSystem == null) {
            try {
                rpcSystem = RpcSystem.load(new Configuration()
                        .set(CoreOptions.TMP_DIRS, new ScratchDirectory().path().toString()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return rpcSystem;
    }

    /** Loads Flink's messaging on another thread, by starting it once. The result says when that is over, and a job would meet any failure again. */
    public static synchronized CompletableFuture<?> loadAhead() {
        if (rpcSystem != null) {
            return CompletableFuture.completedFuture(null);
        }
        return CompletableFuture.supplyAsync(CheckedSupplier.unchecked(() ->
                        rpcSystem().localServiceBuilder(new Configuration()).createAndStart()))
                .thenCompose(RpcService::closeAsync)
                .exceptionally(failure -> null);
    }

    static StreamExecutionEnvironment environment(Configuration config) {
        return new StreamExecutionEnvironment(
                new EmbeddedFlink(),
                config.set(DeploymentOptions.TARGET, LocalExecutor.NAME).set(DeploymentOptions.ATTACHED, true),
                null);
    }

    @Override
    public PipelineExecutor getExecutor(Configuration config) {
        return LocalExecutor.createWithFactory(config, settings -> {
            MiniCluster cluster = new OneJobCluster(settings);
            CLUSTERS.add(cluster);
            return cluster;
        });
    }

    /** Empty once the job has ended. */
    public static Optional<AccessExecutionGraph> graphOf(JobID job) {
        for (MiniCluster cluster : CLUSTERS.toArray(new MiniCluster[0])) {
            try {
                return Optional.of(cluster.getExecutionGraph(job).get(1, TimeUnit.SECONDS));
            } catch (ExecutionException | TimeoutException | IllegalStateException e) {
                // It runs another job, or is starting or ending.
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
        return Optional.empty();
    }

    @Override
    public PipelineExecutorFactory getExecutorFactory(Configuration config) {
        return this;
    }

    @Override
    public Stream<String> getExecutorNames() {
        return Stream.of(getName());
    }
}
