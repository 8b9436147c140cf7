package dev.flinkps.cli.internal.flink;

import dev.flinkps.cli.internal.files.ScratchDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Optional;
import java.util.ServiceLoader;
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
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Reference;
import org.jspecify.annotations.Nullable;

/**
 * Runs each job on a Flink of its own in this process. Loading Flink's messaging takes a third of its start, so that happens
 * once, and in the background.
 */
public final class EmbeddedFlink extends LocalExecutorFactory implements PipelineExecutorServiceLoader {
    private static final Set<MiniCluster> CLUSTERS =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private static @Nullable CompletableFuture<RpcSystem> messaging;

    private EmbeddedFlink() {}

    /** Returns at once. Call it before slow work that a job will follow. */
    static synchronized CompletableFuture<RpcSystem> prepare() {
        if (messaging == null) {
            Configuration config = new Configuration().set(CoreOptions.TMP_DIRS, scratchUntilExit());
            messaging = CompletableFuture.supplyAsync(() -> load(config), EmbeddedFlink::inBackground);
            var unused = messaging.thenAcceptAsync(loaded -> rehearse(loaded, config), EmbeddedFlink::inBackground);
        }
        return messaging;
    }

    /** The launcher puts it on the class path where it can, so that Flink need not unpack it. */
    private static RpcSystem load(Configuration config) {
        return ServiceLoader.load(RpcSystem.class).findFirst().orElseGet(() -> RpcSystem.load(config));
    }

    private static String scratchUntilExit() {
        try {
            return new ScratchDirectory().path().toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "flink-ps loading");
        thread.setDaemon(true);
        thread.start();
    }

    /** A local service opens no port, and loads the classes that the real one needs. */
    private static void rehearse(RpcSystem loaded, Configuration config) {
        try {
            var unused = loaded.localServiceBuilder(config).createAndStart().closeAsync();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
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
            MiniCluster cluster =
                    new MiniCluster(settings, () -> Reference.borrowed(prepare().join()));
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
