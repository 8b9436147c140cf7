package dev.flinkps.cli.internal.flink;

import static dev.flinkps.ml.settings.CommandSettings.CLUSTER;
import static dev.flinkps.ml.settings.CommandSettings.FLINK_SETTING;
import static dev.flinkps.ml.settings.ServerSettings.CACHE_MEMORY;
import static dev.flinkps.ml.settings.ServerSettings.NO_FAST_PULL;
import static dev.flinkps.ml.settings.ServerSettings.SERVERS;
import static dev.flinkps.ml.settings.ServerSettings.WORKERS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.flinkps.cli.internal.files.ScratchDirectory;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Recovery;
import dev.flinkps.flink.Training;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.job.JobBuilder;
import dev.flinkps.ml.settings.AllSettings;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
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

/** The size of the job, and the Flink that runs it: one in this process, a cluster, or the one of {@code flink run}. */
public final class FlinkTarget {
    private static final int MAX_EMBEDDED_PARALLELISM = 64;
    private static final int MAX_PARALLELISM = 128;
    private static final String LOOPBACK = "127.0.0.1";

    /** What a command needs flags for. */
    public static final List<Setting<?>> SETTINGS =
            List.of(WORKERS, SERVERS, CACHE_MEMORY, NO_FAST_PULL, CLUSTER, FLINK_SETTING);

    public final @Nullable ClusterAddress cluster;

    private final Spec spec;
    private final int workers;
    private final int servers;
    private final Map<String, String> settings;

    public FlinkTarget(Spec given) {
        cluster = given.find(CLUSTER).map(FlinkTarget::addressOf).orElse(null);
        workers = given.find(WORKERS).orElse(2);
        servers = given.find(SERVERS).orElse(2);
        settings = AllSettings.entries(given, FLINK_SETTING);
        spec = given.with(WORKERS, workers).with(SERVERS, servers).withDefault(CACHE_MEMORY, usualCache());
    }

    private static ClusterAddress addressOf(String text) {
        try {
            return ClusterAddress.parse(text);
        } catch (IllegalArgumentException e) {
            throw new BadInputException("--cluster: " + e.getMessage(), e);
        }
    }

    /** With the size of the job settled. */
    public Spec spec() {
        return spec;
    }

    public int workers() {
        return workers;
    }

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
        return JobBuilder.sized(server, spec);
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
                .set(WebOptions.SUBMIT_ENABLE, false)
                .set(RestOptions.ADDRESS, LOOPBACK)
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
