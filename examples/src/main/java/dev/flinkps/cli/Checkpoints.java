package dev.flinkps.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where and how often {@code train} takes checkpoints. */
final class Checkpoints {
    private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(10);

    @Option(
            names = "--checkpoint-dir",
            paramLabel = "DIR",
            description = "Keep checkpoints here until the model is saved.")
    @Nullable
    Path directory;

    @Option(
            names = "--checkpoint-interval",
            paramLabel = "TIME",
            description = "Such as 200ms or 2s (default with --checkpoint-dir: 10s).")
    @Nullable
    Duration interval;

    @Option(
            names = "--resume",
            description = "Continue from the latest checkpoint in --checkpoint-dir, or start afresh if there is none.")
    boolean resume;

    /** Without a directory of the user's, the run keeps its checkpoints, if any, in {@code scratch}. */
    RunDirectory openRun(Path scratch, Map<String, String> identity) throws IOException {
        Require.that(!resume || directory != null, "--resume needs --checkpoint-dir.");
        Require.that(interval == null || interval.toMillis() >= 10, "--checkpoint-interval must be at least 10ms.");
        Path root = directory == null ? scratch.resolve("run") : directory;
        Require.writableDirectory("--checkpoint-dir", root);
        return RunDirectory.open(root, identity, resume);
    }

    void configure(Configuration config, RunDirectory run) throws IOException {
        if (directory == null && interval == null) {
            return;
        }
        Duration every = interval == null ? DEFAULT_INTERVAL : interval;
        config.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, every)
                // Checkpoints that take longer than the interval must still leave time to train.
                .set(
                        CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS,
                        Duration.ofMillis(Math.min(100, every.toMillis() / 2)))
                .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, flinkPath(run.checkpoints()))
                .set(
                        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION)
                .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
                .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 3);
        run.latestCheckpoint()
                .ifPresent(checkpoint -> config.set(StateRecoveryOptions.SAVEPOINT_PATH, flinkPath(checkpoint))
                        .set(StateRecoveryOptions.RESTORE_MODE, RecoveryClaimMode.CLAIM));
    }

    /** Flink takes the path of a URI literally, so it must not be escaped. */
    private static String flinkPath(Path path) {
        return org.apache.flink.core.fs.Path.fromLocalFile(path.toAbsolutePath().toFile())
                .toString();
    }
}
