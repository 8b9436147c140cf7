package dev.flinkps.cli.internal.flink;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.flinkps.cli.internal.embedded.EmbeddedFlink;
import dev.flinkps.cli.internal.files.ScratchDirectory;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Recovery;
import dev.flinkps.flink.Training;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.metric.Progress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The size of the job, and the Flink that runs it: one in this process, a cluster, or the one of {@code flink run}. */
public final class FlinkTarget {
    private static final int MAX_EMBEDDED_PARALLELISM = 64;
    private static final int MAX_PARALLELISM = 128;
    private static final String LOOPBACK = "127.0.0.1";

    @Option(
            names = "--workers",
            paramLabel = "N",
            description = "Subtasks that read and compute (default: ${DEFAULT-VALUE}).")
    public int workers = 2;

    @Option(
            names = "--servers",
            paramLabel = "N",
            description = "Subtasks that hold the rows (default: ${DEFAULT-VALUE}).")
    public int servers = 2;

    @Option(
            names = "--cache-memory",
            paramLabel = "SIZE",
            description =
                    "Heap for each server's row cache, such as 64m; the other rows stay in RocksDB (default: 128m, or in this process an even share of a quarter of the heap, if that is more).")
    public @Nullable MemorySize cacheMemory;

    @Option(
            names = "--no-fast-pull",
            description = "Serialize pulls also between a worker and a server in one process.")
    boolean noFastPull;

    @Option(
            names = "--cluster",
            paramLabel = "HOST:PORT",
            description = "Run on the Flink cluster with this REST address, not in this process.")
    public @Nullable ClusterAddress cluster;

    @Option(names = "-D", paramLabel = "KEY=VALUE", description = "A setting of Flink for this job. May be repeated.")
    private Map<String, String> settings = new TreeMap<>();

    public void check() {
        Require.that(
                cluster == null || !JobJar.isRunByFlink(), "Leave out --cluster: flink run has chosen the cluster.");
        int most = isEmbedded() ? MAX_EMBEDDED_PARALLELISM : MAX_PARALLELISM;
        Require.between("--workers", workers, 1, most);
        Require.between("--servers", servers, 1, most);
    }

    public boolean isEmbedded() {
        return cluster == null && !JobJar.isRunByFlink();
    }

    public <I> ParameterServer<I> size(ParameterServer<I> server) {
        return server.workers(workers)
                .servers(servers)
                .cacheMemory(cacheMemory != null ? cacheMemory : usualCache())
                .fastPull(!noFastPull);
    }

    /** A cache takes its memory only as it fills. A cluster's heaps are not known here. */
    private MemorySize usualCache() {
        return new MemorySize(
                Math.max(128L << 20, isEmbedded() ? Runtime.getRuntime().maxMemory() / 4 / servers : 0));
    }

    /** An environment with the job's settings. An embedded Flink keeps all its working files in {@code scratch}. */
    public StreamExecutionEnvironment environment(Path scratch, Configuration job, List<Path> moreJars) {
        settings.forEach(job::setString);
        StreamExecutionEnvironment env = create(scratch, job);
        List<String> jars = new ArrayList<>(
                env.getConfiguration().getOptional(PipelineOptions.JARS).orElse(List.of()));
        moreJars.forEach(jar -> jars.add(jar.toUri().toString()));
        if (!moreJars.isEmpty()) {
            env.configure(new Configuration().set(PipelineOptions.JARS, jars));
        }
        return env.setParallelism(workers).setMaxParallelism(MAX_PARALLELISM);
    }

    /** What a cluster needs beside the job jar in order to run this code. */
    public List<Path> jarsFor(Class<?> code) {
        return isEmbedded() || JobJar.holding(code).equals(JobJar.path()) ? List.of() : List.of(JobJar.holding(code));
    }

    private StreamExecutionEnvironment create(Path scratch, Configuration job) {
        if (JobJar.isRunByFlink()) {
            return StreamExecutionEnvironment.getExecutionEnvironment(job);
        }
        Configuration config = FlinkSettings.fromEnvironment();
        if (cluster == null) {
            config.addAll(embedded(scratch));
            config.addAll(job);
            return EmbeddedFlink.environment(config);
        }
        cluster.requireSlots(Math.max(workers, servers));
        config.addAll(job);
        return StreamExecutionEnvironment.createRemoteEnvironment(
                cluster.host(), cluster.port(), config, JobJar.path().toString());
    }

    /** The savepoint that Flink has been told to restore, by {@code flink run -s} or by -D. */
    public Optional<String> savepoint() {
        return Configuration.fromMap(settings)
                .getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
                .or(() -> JobJar.isRunByFlink()
                        ? StreamExecutionEnvironment.getExecutionEnvironment()
                                .getConfiguration()
                                .getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
                        : Optional.empty());
    }

    /** What the cluster has set, by key. An embedded Flink has nothing of its own. */
    public Map<String, String> clusterSettings() {
        Map<String, String> found = new TreeMap<>();
        if (JobJar.isRunByFlink()) {
            found.putAll(StreamExecutionEnvironment.getExecutionEnvironment()
                    .getConfiguration()
                    .toMap());
        } else if (cluster != null) {
            found.putAll(cluster.settings());
        }
        return found;
    }

    /** Whether Flink has been told where checkpoints go or which one to restore, or finds that out by itself. */
    public boolean keepsCheckpoints() {
        Map<String, String> all = clusterSettings();
        all.putAll(settings);
        return Configuration.fromMap(all).contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                || savepoint().isPresent()
                || mayBeRecovering();
    }

    /** Whether a new JobManager may be running this command again, for the job that it recovers. */
    public boolean mayBeRecovering() {
        return JobJar.isRunByFlink() && Recovery.isPossible(StreamExecutionEnvironment.getExecutionEnvironment());
    }

    /** As with {@code flink run -d}, or in application mode. */
    public boolean isDetached(StreamExecutionEnvironment env) {
        return JobJar.isRunByFlink() && !env.getConfiguration().get(DeploymentOptions.ATTACHED);
    }

    /** A job outlives the command that submitted it, and with it the lock on its checkpoints. */
    public void requireNotRunning(String jobName) {
        if (cluster != null) {
            for (JsonNode job :
                    cluster.get("/jobs/overview").map(json -> json.path("jobs")).orElse(MissingNode.getInstance())) {
                Require.that(
                        !job.path("name").asText().equals(jobName)
                                || job.path("end-time").asLong() > 0,
                        "This run is still going on, as job " + job.path("jid").asText() + " on " + cluster + ".");
            }
        }
    }

    /** Runs a program to its end. */
    public Progress run(KVPlan<Void> plan, String name, UnaryOperator<ParameterServer<Void>> settings)
            throws Exception {
        try (ScratchDirectory scratch = new ScratchDirectory()) {
            StreamExecutionEnvironment env = environment(
                    scratch.path(), new Configuration(), jarsFor(plan.program().getClass()));
            Training<Void> training =
                    settings.apply(size(ParameterServer.on(env))).run(plan);
            return training.progress(env.execute(name).getAllAccumulatorResults());
        }
    }

    private Configuration embedded(Path scratch) {
        MemorySize network = MemorySize.ofMebiBytes(16 + workers * servers / 4 + 2L * (workers + servers));
        return new Configuration()
                .set(CoreOptions.TMP_DIRS, scratch.toString())
                .set(WebOptions.TMP_DIR, scratch.toString())
                .set(RestOptions.BIND_ADDRESS, LOOPBACK)
                .set(JobManagerOptions.BIND_HOST, LOOPBACK)
                .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
                .set(TaskManagerOptions.NETWORK_MEMORY_MIN, network)
                .set(TaskManagerOptions.NETWORK_MEMORY_MAX, network)
                .set(
                        TaskManagerOptions.MANAGED_MEMORY_SIZE,
                        MemorySize.ofMebiBytes(Math.max(512, 32L * Math.max(workers, servers))))
                // Heartbeats carry the progress line. Within one process, a missed one means only a pause.
                .set(HeartbeatManagerOptions.HEARTBEAT_INTERVAL, Duration.ofMillis(500))
                .set(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT, Duration.ofDays(1))
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    }
}
