package dev.flinkps.cli.internal.embedded;

import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.deployment.executors.LocalExecutor;
import org.apache.flink.client.deployment.executors.LocalExecutorFactory;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs each job on a Flink of its own in this process. */
public final class EmbeddedFlink extends LocalExecutorFactory implements PipelineExecutorServiceLoader {
    private static final Set<MiniCluster> CLUSTERS =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private EmbeddedFlink() {}

    public static StreamExecutionEnvironment environment(Configuration config) {
        return new StreamExecutionEnvironment(
                new EmbeddedFlink(),
                config.set(DeploymentOptions.TARGET, LocalExecutor.NAME).set(DeploymentOptions.ATTACHED, true),
                null);
    }

    @Override
    public PipelineExecutor getExecutor(Configuration config) {
        return LocalExecutor.createWithFactory(config, settings -> {
            MiniCluster cluster = config.contains(RestOptions.BIND_PORT)
                    ? new MiniCluster(settings)
                    : new ClusterWithoutRest(settings);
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
