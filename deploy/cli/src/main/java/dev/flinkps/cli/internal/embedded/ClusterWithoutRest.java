package dev.flinkps.cli.internal.embedded;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.blob.BlobServer;
import org.apache.flink.runtime.clusterframework.types.ResourceID;
import org.apache.flink.runtime.dispatcher.DispatcherOperationCaches;
import org.apache.flink.runtime.dispatcher.MemoryArchivedApplicationStore;
import org.apache.flink.runtime.dispatcher.PartialDispatcherServices;
import org.apache.flink.runtime.dispatcher.SessionDispatcherFactory;
import org.apache.flink.runtime.dispatcher.VoidHistoryServerArchivist;
import org.apache.flink.runtime.dispatcher.runner.DefaultDispatcherRunnerFactory;
import org.apache.flink.runtime.entrypoint.ClusterInformation;
import org.apache.flink.runtime.entrypoint.component.DispatcherResourceManagerComponent;
import org.apache.flink.runtime.heartbeat.HeartbeatServices;
import org.apache.flink.runtime.jobmanager.HaServicesPersistenceComponentFactory;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.metrics.MetricRegistry;
import org.apache.flink.runtime.metrics.groups.JobManagerMetricGroup;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.resourcemanager.ResourceManagerGateway;
import org.apache.flink.runtime.resourcemanager.ResourceManagerId;
import org.apache.flink.runtime.resourcemanager.ResourceManagerService;
import org.apache.flink.runtime.resourcemanager.ResourceManagerServiceImpl;
import org.apache.flink.runtime.resourcemanager.StandaloneResourceManagerFactory;
import org.apache.flink.runtime.rpc.FatalErrorHandler;
import org.apache.flink.runtime.rpc.RpcService;
import org.apache.flink.runtime.rpc.RpcUtils;
import org.apache.flink.runtime.security.token.DelegationTokenManager;
import org.apache.flink.runtime.webmonitor.retriever.MetricQueryServiceRetriever;
import org.apache.flink.runtime.webmonitor.retriever.impl.RpcGatewayRetriever;
import org.apache.flink.util.AutoCloseableAsync;
import org.apache.flink.util.Reference;
import org.apache.flink.util.concurrent.FixedRetryStrategy;
import org.apache.flink.util.concurrent.FutureUtils;

/** Starts the two halves of a JobManager by itself, since Flink's way always starts a web server, which nobody here would call. */
@SuppressWarnings("try") // Flink declares that its close() may be interrupted.
final class ClusterWithoutRest extends MiniCluster {
    private final List<AutoCloseableAsync> halves = new CopyOnWriteArrayList<>();

    ClusterWithoutRest(MiniClusterConfiguration settings) {
        super(settings, () -> Reference.owned(new DirectRpc()));
    }

    @Override
    protected List<DispatcherResourceManagerComponent> createDispatcherResourceManagerComponents(
            Configuration config,
            RpcServiceFactory services,
            BlobServer blobs,
            HeartbeatServices heartbeats,
            DelegationTokenManager tokens,
            MetricRegistry metrics,
            MetricQueryServiceRetriever unused,
            FatalErrorHandler onFatalError)
            throws Exception {
        RpcService rpc = services.createRpcService();
        String host = RpcUtils.getHostname(rpc);
        ResourceManagerService slots = ResourceManagerServiceImpl.create(
                StandaloneResourceManagerFactory.getInstance(),
                config,
                ResourceID.generate(),
                rpc,
                getHaServices(),
                heartbeats,
                tokens,
                onFatalError,
                new ClusterInformation(host, blobs.getPort()),
                null,
                metrics,
                host,
                getIOExecutor());
        halves.add(slots);
        slots.start();

        RpcGatewayRetriever<ResourceManagerId, ResourceManagerGateway> findsSlots = new RpcGatewayRetriever<>(
                rpc,
                ResourceManagerGateway.class,
                ResourceManagerId::fromUuid,
                new FixedRetryStrategy(100, Duration.ofMillis(10)));
        getHaServices().getResourceManagerLeaderRetriever().start(findsSlots);
        PartialDispatcherServices forJobs = new PartialDispatcherServices(
                config,
                getHaServices(),
                findsSlots,
                blobs,
                heartbeats,
                () -> JobManagerMetricGroup.createJobManagerMetricGroup(metrics, host),
                new MemoryArchivedApplicationStore(),
                onFatalError,
                VoidHistoryServerArchivist.INSTANCE,
                metrics.getMetricQueryServiceGatewayRpcAddress(),
                getIOExecutor(),
                new DispatcherOperationCaches(),
                List.of());
        halves.add(DefaultDispatcherRunnerFactory.createSessionRunner(SessionDispatcherFactory.INSTANCE)
                .createDispatcherRunner(
                        getHaServices().getDispatcherLeaderElection(),
                        onFatalError,
                        new HaServicesPersistenceComponentFactory(getHaServices()),
                        getIOExecutor(),
                        rpc,
                        forJobs));
        return List.of();
    }

    /** Waits until Flink has tidied the job's checkpoints up, since the caller may go on to delete their folder. */
    @Override
    public CompletableFuture<JobResult> requestJobResult(JobID job) {
        return super.requestJobResult(job).thenCompose(result -> closeHalves().handle((unused, failure) -> result));
    }

    private CompletableFuture<Void> closeHalves() {
        return FutureUtils.completeAll(
                halves.stream().map(AutoCloseableAsync::closeAsync).toList());
    }

    /** Flink also calls it while starting, when it finds the list above empty. */
    @Override
    public CompletableFuture<Void> closeAsync() {
        return isRunning() ? FutureUtils.composeAfterwards(closeHalves(), super::closeAsync) : super.closeAsync();
    }
}
