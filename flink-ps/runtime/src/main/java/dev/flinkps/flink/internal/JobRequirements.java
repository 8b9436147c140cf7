package dev.flinkps.flink.internal;

import dev.flinkps.data.BadInputException;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** What the loop needs of the job around it. */
final class JobRequirements {
    private JobRequirements() {}

    /** Refuses settings under which the loop would lose or double pushes, or hang. */
    static void check(ReadableConfig config) {
        require(
                config,
                ExecutionOptions.RUNTIME_MODE,
                RuntimeExecutionMode.STREAMING,
                "workers and servers must run at the same time");
        require(config, CheckpointingOptions.ENABLE_UNALIGNED, false, "a barrier must not overtake a push");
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

    /** Picks RocksDB with incremental checkpoints, where the job has made no choice of its own. */
    static void preferRocksDb(StreamExecutionEnvironment env) {
        ReadableConfig config = env.getConfiguration();
        if (config.getOptional(StateBackendOptions.STATE_BACKEND).isEmpty()) {
            env.configure(new Configuration()
                    .set(StateBackendOptions.STATE_BACKEND, "rocksdb")
                    .set(
                            CheckpointingOptions.INCREMENTAL_CHECKPOINTS,
                            config.getOptional(CheckpointingOptions.INCREMENTAL_CHECKPOINTS)
                                    .orElse(true)));
        }
    }
}
