package dev.flinkps.harness;

import static java.util.Objects.requireNonNull;

import dev.flinkps.harness.internal.cluster.FlinkRun;
import dev.flinkps.harness.internal.cluster.MiniClusterExecutor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A JUnit 5 extension with a real Flink MiniCluster on loopback, with RocksDB, 16 slots and a checkpoint every 50 ms.
 *
 * <pre>{@code
 * @RegisterExtension static final FlinkCluster FLINK = new FlinkCluster();
 *
 * Outcome<Void> outcome = FLINK.run(scenario, Disturbance.crash(), Disturbance.stopAndRestore(5, 3));
 * }</pre>
 */
public final class FlinkCluster implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
    private static final int SLOTS = 16;
    private static final String LOOPBACK = "127.0.0.1";

    private record Running(MiniCluster flink, Path folder) {}

    private @Nullable Running running;

    /** Register it in a static field. */
    public FlinkCluster() {}

    @Override
    public void beforeAll(ExtensionContext context) throws Exception {
        Path folder = Files.createTempDirectory("flink-ps-cluster-");
        Configuration config = new Configuration()
                .set(CoreOptions.TMP_DIRS, folder.toString())
                .set(WebOptions.TMP_DIR, folder.toString())
                .set(RestOptions.BIND_PORT, "0")
                .set(RestOptions.BIND_ADDRESS, LOOPBACK)
                .set(JobManagerOptions.BIND_HOST, LOOPBACK)
                .set(HeartbeatManagerOptions.HEARTBEAT_INTERVAL, Duration.ofMillis(100))
                .set(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT, Duration.ofMinutes(10))
                .set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(512))
                // Small buffers make back pressure set in with little data.
                .set(TaskManagerOptions.MEMORY_SEGMENT_SIZE, MemorySize.parse("4kb"));
        MiniCluster flink = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setCommonBindAddress(LOOPBACK)
                .setNumSlotsPerTaskManager(SLOTS)
                .build());
        running = new Running(flink, folder);
        flink.start();
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        for (JobStatusMessage job : running().flink.listJobs().get()) {
            if (!job.getJobState().isTerminalState()) {
                // It may end by itself in between.
                running()
                        .flink
                        .cancelJob(job.getJobId())
                        .exceptionally(failure -> null)
                        .get();
                // Until it has ended, it could still write to what the next test looks at.
                running().flink.requestJobResult(job.getJobId()).get();
            }
        }
    }

    @Override
    public void afterAll(ExtensionContext context) throws Exception {
        running().flink.close();
        FileUtils.deleteDirectory(running().folder.toFile());
    }

    private Running running() {
        return requireNonNull(running, "Register the FlinkCluster in a static field with @RegisterExtension.");
    }

    /** An environment whose jobs run on this cluster. It restarts a failed job up to ten times. */
    public StreamExecutionEnvironment environment() {
        return environment(new Configuration());
    }

    /** As {@link #environment()}, with settings that take precedence. */
    public StreamExecutionEnvironment environment(Configuration settings) {
        Configuration config = new Configuration()
                .set(DeploymentOptions.TARGET, MiniClusterExecutor.NAME)
                .set(DeploymentOptions.ATTACHED, true)
                .set(CoreOptions.DEFAULT_PARALLELISM, 2)
                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(50))
                .set(
                        CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                        running().folder.resolve("checkpoints").toString().replaceFirst("^/?", "file:/"))
                .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
                .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 10)
                .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ZERO);
        config.addAll(settings);
        return new StreamExecutionEnvironment(
                new MiniClusterExecutor(running().flink),
                config,
                Thread.currentThread().getContextClassLoader());
    }

    /**
     * Runs a scenario to its end, with the disturbances spread evenly over its input, and checks exactly-once and
     * staleness as the simulator does. The scenario's random faults do not apply. A dataset needs some hundred batches
     * for each disturbance, or it may end too early.
     */
    public <I, O> Outcome<O> run(Scenario<I, O> scenario, Disturbance... disturbances) throws Exception {
        return run(scenario, null, List.of(disturbances));
    }

    /** As {@link #run} without its checks, and records a trace that {@link Replay} repeats with the same plan. */
    public <I, O> Outcome<O> record(Scenario<I, O> scenario, Path trace, Disturbance... disturbances) throws Exception {
        return run(scenario, trace, List.of(disturbances));
    }

    private <I, O> Outcome<O> run(Scenario<I, O> scenario, @Nullable Path trace, List<Disturbance> disturbances)
            throws Exception {
        try (FlinkRun<I, O> run = new FlinkRun<>(
                this::environment,
                running().flink,
                scenario.setup,
                trace,
                Files.createTempDirectory(running().folder, "run-"))) {
            return new Outcome<>(run.toEnd(
                    disturbances.stream().map(disturbance -> disturbance.fault).toList()));
        }
    }
}
