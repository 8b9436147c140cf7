package dev.flinkps.flink.internal.job;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.check.Check;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** What the loop needs of the job around it. */
public final class JobRequirements {
    /** By name, since Flink 2 moved the options' classes. */
    private static final Map<String, String> ROCKSDB_DEFAULTS = Map.of(
            // Floats hardly compress, and each cold read would have to unpack a block.
            "state.backend.rocksdb.compression.per.level", "NO_COMPRESSION",
            // Spares a cold read the files that do not have its key.
            "state.backend.rocksdb.use-bloom-filter", "true",
            // A file's whole filter does not fit a shard of the block cache, and would be read again for every row.
            "state.backend.rocksdb.memory.partitioned-index-filters", "true",
            "state.backend.rocksdb.block.metadata-blocksize", "32kb",
            // A cold read has no use for its row's neighbours.
            "state.backend.rocksdb.block.blocksize", "1kb",
            "state.backend.rocksdb.compaction.level.use-dynamic-size", "true");

    private JobRequirements() {}

    /** Refuses settings under which the loop would lose or double pushes, or hang. */
    public static void check(ReadableConfig config) {
        require(
                config,
                ExecutionOptions.RUNTIME_MODE,
                RuntimeExecutionMode.STREAMING,
                "workers and servers must run at the same time");
        require(config, CheckpointingOptions.ENABLE_UNALIGNED, false, "a barrier must not overtake a push");
        require(
                config,
                CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH,
                true,
                "training goes on after its input has ended, and the last version is committed by the last checkpoint");
        require(
                config,
                CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
                CheckpointingMode.EXACTLY_ONCE,
                "a restore would apply pushes twice");
    }

    private static <T> void require(ReadableConfig config, ConfigOption<T> option, T value, String reason) {
        if (!config.get(option).equals(value)) {
            throw new BadInputException(
                    "Set " + option.key() + " to " + value + " for the parameter server: " + reason + ".");
        }
    }

    /** Checks a job as a loop is added to it. */
    public static void prepare(StreamExecutionEnvironment env, LoopSettings settings, Serializable userCode) {
        check(env.getConfiguration());
        requireOwnName(env, settings.name);
        preferRocksDb(env);
        allowTimeToSave(env, settings);
        if (settings.servers > settings.shards) {
            throw new BadInputException("There can be at most one server for each of the " + settings.shards
                    + " shards, but " + settings.servers + " were asked for.");
        }
        Check.serialized(userCode);
    }

    private static void requireOwnName(StreamExecutionEnvironment env, String name) {
        Set<String> uids = Set.of(name + "/worker", name + "/join-head");
        if (env.getTransformations().stream()
                .map(Transformation::getUid)
                .filter(Objects::nonNull)
                .anyMatch(uids::contains)) {
            throw new BadInputException(
                    "This job already has a loop called " + name + ". Give each loop its own with .name().");
        }
    }

    /** A server sees no barrier while it writes its rows. If that outlasted the timeout, each restart would meet it again. */
    private static void allowTimeToSave(StreamExecutionEnvironment env, LoopSettings settings) {
        boolean chosen =
                env.getCheckpointConfig().toConfiguration().contains(CheckpointingOptions.CHECKPOINTING_TIMEOUT);
        if (!chosen && (settings.output != null || settings.publishing != null)) {
            env.getCheckpointConfig().setCheckpointTimeout(Duration.ofHours(1).toMillis());
        }
    }

    /** Picks RocksDB with incremental checkpoints, where the job has made no choice of its own. */
    private static void preferRocksDb(StreamExecutionEnvironment env) {
        ReadableConfig config = env.getConfiguration();
        if (config.getOptional(StateBackendOptions.STATE_BACKEND).isEmpty()) {
            Configuration chosen = new Configuration().set(StateBackendOptions.STATE_BACKEND, "rocksdb");
            chosen.set(
                    CheckpointingOptions.INCREMENTAL_CHECKPOINTS,
                    config.getOptional(CheckpointingOptions.INCREMENTAL_CHECKPOINTS)
                            .orElse(true));
            Map<String, String> given = config.toMap();
            ROCKSDB_DEFAULTS.forEach((key, value) -> chosen.setString(key, given.getOrDefault(key, value)));
            env.configure(chosen);
        }
    }
}
