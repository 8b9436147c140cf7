package dev.flinkps.cli;

import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.configuration.WebOptions;
import java.time.Duration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.jspecify.annotations.Nullable;
import org.apache.flink.configuration.MemorySize;
import dev.flinkps.kv.KVPlan;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.Configuration;
import dev.flinkps.flink.Training;
import java.nio.file.Path;
import dev.flinkps.metric.Progress;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import dev.flinkps.flink.ParameterServer;
import picocli.CommandLine.Option;

/** The size of the job, and the Flink that runs it: one in this process, a cluster, or the one of {@code flink run}. */
final class FlinkTarget {
    private static final int MAX_EMBEDDED_PARALLELISM = 64;
    private static final int MAX_PARALLELISM = 128;
    private static final String LOOPBACK = "127.0.0.1";

    @Option(names = "--workers", paramLabel = "N", description = "Subtasks that read and compute (default: ${DEFAULT-VALUE}).")
    int workers = 2;

    @Option(names = "--servers", paramLabel = "N", description = "Subtasks that hold the rows (default: ${DEFAULT-VALUE}).")
    int servers = 2;

    @Option(
            names = "--cache-memory",
            paramLabel = "SIZE",
            description = "Heap for each server's row cache, such as 64m; the other rows stay in RocksDB (default: 128m).")
    MemorySize cacheMemory = MemorySize.ofMebiBytes(128);

    @Option(names = "--no-fast-pull", description = "Serialize pulls also between a worker and a server in one process.")
    boolean noFastPull;

    @Option(names = "--cluster", paramLabel = "HOST:PORT", description = "Run on the Flink cluster with this REST address, not in this process.")
    @Nullable ClusterAddress cluster;

    void check() {
        Require.that(cluster == null || !JobMain.isActive(), "Leave out --cluster: flink run has chosen the cluster.");
        int most = isEmbedded() ? MAX_EMBEDDED_PARALLELISM : MAX_PARALLELISM;
        Require.between("--workers", workers, 1, most);
        Require.between("--servers", servers, 1, most);
    }

    boolean isEmbedded() {
        return cluster == null && !JobMain.isActive();
    }

    <I> ParameterServer<I> size(ParameterServer<I> server) {
        return server.workers(workers).servers(servers).cacheMemory(cacheMemory).fastPull(!noFastPull);
    }

    /** An environment with the job's settings. An embedded Flink keeps all its working files in {@code scratch}. */
    StreamExecutionEnvironment environment(Path scratch, Configuration job) {
        // Floats hardly compress, and fresh files are soon compacted away. By name, since Flink 2 moved the option's class.
        job.setString("state.backend.rocksdb.compression.per.level", "NO_COMPRESSION;LZ4_COMPRESSION");
        if (cluster != null) {
            cluster.requireSlots(Math.max(workers, servers));
            return StreamExecutionEnvironment.createRemoteEnvironment(cluster.host(), cluster.port(), job, JobMain.jar().toString()).setParallelism(workers);
        }
        if (JobMain.isActive()) {
            return StreamExecutionEnvironment.getExecutionEnvironment(job).setParallelism(workers);
        }
        Configuration config = embedded(scratch);
        config.addAll(job);
        return StreamExecutionEnvironment.createLocalEnvironment(workers, config);
    }

    /** Runs a program to its end. */
    Progress run(KVPlan<Void> plan, String name, UnaryOperator<ParameterServer<Void>> settings) throws Exception {
        try (ScratchDirectory scratch = new ScratchDirectory()) {
            StreamExecutionEnvironment env = environment(scratch.path(), new Configuration());
            Training<Void> training = settings.apply(size(ParameterServer.on(env))).run(plan);
            return training.progress(env.execute(name));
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
                .set(TaskManagerOptions.BUFFER_DEBLOAT_ENABLED, true)
                .set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(Math.max(512, 32L * Math.max(workers, servers))))
                // Heartbeats carry the progress line. Within one process, a missed one means only a pause.
                .set(HeartbeatManagerOptions.HEARTBEAT_INTERVAL, Duration.ofMillis(500))
                .set(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT, Duration.ofDays(1))
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    }
}
