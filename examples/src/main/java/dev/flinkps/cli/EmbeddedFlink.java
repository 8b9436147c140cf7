package dev.flinkps.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.state.rocksdb.RocksDBConfigurableOptions;
import org.rocksdb.CompressionType;
import picocli.CommandLine.Option;

/** The size of the job, and the Flink in this process that runs it. */
final class EmbeddedFlink {
    private static final int MAX_PARALLELISM = 64;
    private static final String LOOPBACK = "127.0.0.1";

    @Option(
            names = "--workers",
            paramLabel = "N",
            description = "Subtasks that read and compute (default: ${DEFAULT-VALUE}).")
    int workers = 2;

    @Option(
            names = "--servers",
            paramLabel = "N",
            description = "Subtasks that hold the rows (default: ${DEFAULT-VALUE}).")
    int servers = 2;

    @Option(
            names = "--cache-memory",
            paramLabel = "SIZE",
            description =
                    "Heap for each server's row cache, such as 64m; the other rows stay in RocksDB (default: 128m).")
    MemorySize cacheMemory = MemorySize.ofMebiBytes(128);

    void check() {
        Require.between("--workers", workers, 1, MAX_PARALLELISM);
        Require.between("--servers", servers, 1, MAX_PARALLELISM);
    }

    /** Keeps all of Flink's working files in {@code scratch}. */
    Configuration configuration(Path scratch) {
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
                // Floats hardly compress, and fresh files are soon compacted away.
                .set(
                        RocksDBConfigurableOptions.COMPRESSION_PER_LEVEL,
                        List.of(CompressionType.NO_COMPRESSION, CompressionType.LZ4_COMPRESSION))
                // Heartbeats carry the progress line. Within one process, a missed one means only a pause.
                .set(HeartbeatManagerOptions.HEARTBEAT_INTERVAL, Duration.ofMillis(500))
                .set(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT, Duration.ofDays(1))
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    }
}
