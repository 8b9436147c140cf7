package dev.flinkps.cli.internal.resume;

import static dev.flinkps.ml.settings.CommandSettings.CHECKPOINT_DIR;
import static dev.flinkps.ml.settings.CommandSettings.CHECKPOINT_INTERVAL;
import static dev.flinkps.ml.settings.CommandSettings.FROM_SAVEPOINT;
import static dev.flinkps.ml.settings.CommandSettings.RESUME;
import static dev.flinkps.ml.settings.ServerSettings.RESET_SLOTS;

import dev.flinkps.cli.internal.flink.FlinkTarget;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.internal.job.Recipe;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.jspecify.annotations.Nullable;

/** Where and how often {@code train} takes checkpoints, and which it starts from. */
public final class Checkpoints {
    /** The job parameter that tells {@code stop} where to put a savepoint. Flink itself would use the cluster's directory. */
    public static final String SAVEPOINTS_PARAMETER = "flink-ps.savepoints";

    private static final Set<String> SET_BY_OPTIMIZER = Set.of("--optimizer", "--scale");
    private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(10);

    /** What a command needs flags for. */
    public static final List<Setting<?>> SETTINGS = List.of(CHECKPOINT_DIR, CHECKPOINT_INTERVAL, RESUME, RESET_SLOTS);

    public @Nullable String directory;
    boolean resume;
    final @Nullable String savepoint;
    private final boolean resetSlots;
    private @Nullable Duration interval;

    private @Nullable DefaultDirectory byDefault;
    private boolean leavesNothing;

    public Checkpoints(Spec given) {
        directory = given.find(CHECKPOINT_DIR).orElse(null);
        interval = given.find(CHECKPOINT_INTERVAL).orElse(null);
        resume = given.is(RESUME);
        savepoint = given.find(FROM_SAVEPOINT).orElse(null);
        resetSlots = given.is(RESET_SLOTS);
    }

    /** The properties of the checkpoint that the job will start from. A run that has ended has them in its model. */
    public Optional<Map<String, String>> restoredProperties(FlinkTarget flink, String output) throws IOException {
        Optional<RunDirectory.Earlier> resumed =
                resume && directory != null ? RunDirectory.peek(directory) : Optional.empty();
        Optional<String> start = resumed.flatMap(RunDirectory.Earlier::latestCheckpoint)
                .or(() -> Optional.ofNullable(savepoint))
                .or(flink::savepoint);
        Map<String, String> kept = start.isPresent() ? Recipe.propertiesIn(start.get()) : Map.of();
        if (kept.isEmpty()
                && resumed.isPresent()
                && Models.exists(output)
                && Models.open(output).runId().equals(resumed.get().run().id())) {
            return Optional.of(Models.open(output).properties());
        }
        return start.map(unused -> kept);
    }

    /** The properties of the latest checkpoint in a directory, or without one in that which a stream has beside its output. */
    public static Optional<Map<String, String>> latestProperties(@Nullable String directory, String output)
            throws IOException {
        String place = directory != null ? directory : DefaultDirectory.beside(output);
        while (true) {
            Optional<String> latest = latestIn(place);
            try {
                return latest.isEmpty() ? Optional.empty() : Optional.of(Recipe.propertiesIn(latest.get()));
            } catch (IOException | BadInputException e) {
                // A running job deletes a checkpoint once it has the next.
                if (latest.equals(latestIn(place))) {
                    throw e;
                }
            }
        }
    }

    private static Optional<String> latestIn(String directory) throws IOException {
        return RunDirectory.peek(directory).flatMap(RunDirectory.Earlier::latestCheckpoint);
    }

    /**
     * What decides where a stream keeps its checkpoints, and whether it goes on from those that are there.
     *
     * @param command a digest of the options that say what is learned
     * @param origins the options that say where a new run begins, or "not given" for each
     */
    public record Stream(String output, boolean overwrite, String command, Map<String, String> origins) {}

    /** Gives a stream a directory beside its output, unless the user or the cluster has one for it. */
    public void keepFor(Stream stream, FlinkTarget flink, PrintWriter err) throws IOException {
        if (directory != null || flink.keepsCheckpoints()) {
            return;
        }
        DefaultDirectory chosen =
                DefaultDirectory.of(stream, Optional.ofNullable(savepoint).map(Locations::absolute), resume);
        byDefault = chosen;
        directory = chosen.location();
        leavesNothing = !resume && flink.isEmbedded();
        resume |= chosen.start() == DefaultDirectory.Start.RESUME;
        if (chosen.start() == DefaultDirectory.Start.REPLACE) {
            err.println("Starting a new run in place of the one in " + directory + ".");
        }
    }

    /** Without a directory that the user has named for the run, a restored job has the id in its state, and itself checks whose model is there. */
    public boolean findsIdInState(FlinkTarget flink) {
        return byDefault != null
                ? byDefault.idInState()
                : directory == null && (savepoint != null || flink.savepoint().isPresent() || flink.mayBeRecovering());
    }

    /** A directory that the user has not asked for goes once there is nothing in it to go on from. */
    void tidy(RunDirectory run) throws IOException {
        if (leavesNothing && run.latestCheckpoint().isEmpty()) {
            run.delete();
        }
    }

    /** Takes the cluster's interval, unless the user has given one. */
    public void followCluster(FlinkTarget flink) {
        if (interval == null) {
            interval = Configuration.fromMap(flink.clusterSettings())
                    .getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
                    .filter(every -> !every.isZero())
                    .orElse(null);
        }
    }

    public boolean hasStart(RunDirectory run) throws IOException {
        return savepoint != null || run.latestCheckpoint().isPresent();
    }

    public Duration interval() {
        return interval == null ? DEFAULT_INTERVAL : interval;
    }

    public boolean restores() {
        return resume || savepoint != null;
    }

    /** Without a directory of the user's, an embedded run keeps its checkpoints, if any, in {@code scratch}. */
    RunDirectory openRun(Path scratch, Map<String, String> identity, FlinkTarget flink) throws IOException {
        Require.that(!resume || directory != null, "--resume needs --checkpoint-dir.");
        if (savepoint != null && !resume) {
            RunDirectory.requireSavepoint(savepoint);
        }
        String root = directory == null ? scratch.resolve("run").toString() : directory;
        Places.requireWritable("--checkpoint-dir", root);
        Map<String, String> all = new TreeMap<>(identity);
        RunDirectory.Opening opening = resume
                ? RunDirectory.Opening.RESUME
                : flink.mayBeRecovering() ? RunDirectory.Opening.NEW_WITH_SAME_ID : RunDirectory.Opening.NEW;
        if (byDefault != null) {
            all.putAll(byDefault.identity());
            opening = byDefault.start() == DefaultDirectory.Start.REPLACE ? RunDirectory.Opening.REPLACE : opening;
        }
        return RunDirectory.open(
                root,
                all,
                opening,
                resetSlots ? SET_BY_OPTIMIZER : Set.of(),
                byDefault == null ? "" : " To start a new run in its place, pass --overwrite.");
    }

    /** Null leaves it to the cluster, whose machines cannot reach our scratch directory. */
    public @Nullable String savepoints(RunDirectory run, boolean embedded) {
        return directory != null || embedded ? run.checkpoints().toString() : null;
    }

    /** By name where Flink 1.20 and 2 differ in an option's class. */
    Configuration configuration(RunDirectory run, boolean stream, FlinkTarget flink, PrintWriter err)
            throws IOException {
        followCluster(flink);
        boolean embedded = flink.isEmbedded();
        Configuration config = new Configuration();
        Optional<String> latest = run.latestCheckpoint();
        latest.or(() -> Optional.ofNullable(savepoint).map(Locations::absolute))
                .ifPresentOrElse(
                        start -> {
                            err.println("Resuming from checkpoint " + start + ".");
                            config.set(StateRecoveryOptions.SAVEPOINT_PATH, RunDirectory.pointerTo(start));
                            config.setString(
                                    "execution.state-recovery.claim-mode",
                                    latest.filter(path -> path.matches(".*/chk-[0-9]+"))
                                                    .isPresent()
                                            ? "CLAIM"
                                            : "NO_CLAIM");
                        },
                        () -> {
                            if (resume) {
                                err.println("No checkpoint in " + directory + " yet: starting afresh.");
                            }
                        });
        if (directory == null && interval == null && !stream) {
            return config;
        }
        Duration every = interval();
        config.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, every)
                // Checkpoints that take longer than the interval must still leave time to train.
                .set(
                        CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS,
                        Duration.ofMillis(Math.min(100, every.toMillis() / 2)))
                .set(
                        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        Optional.ofNullable(savepoints(run, embedded))
                .ifPresent(folder -> config.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, folder)
                        .set(PipelineOptions.GLOBAL_JOB_PARAMETERS, Map.of(SAVEPOINTS_PARAMETER, folder)));
        if (Configuration.fromMap(flink.clusterSettings()).contains(RestartStrategyOptions.RESTART_STRATEGY)) {
            return config;
        }
        if (stream) {
            // A job that runs for months must outlast its brokers' outages, but should not hide a lasting fault.
            config.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay")
                    .set(
                            RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_RESET_BACKOFF_THRESHOLD,
                            Duration.ofMinutes(10))
                    .set(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_ATTEMPTS, embedded ? 10 : 100);
        } else {
            config.set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
                    .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, embedded ? 3 : 20);
        }
        return config;
    }
}
