package dev.flinkps.ml.job;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.OutputSettings.OVERWRITE;
import static dev.flinkps.ml.settings.ServerSettings.SERVERS;
import static dev.flinkps.ml.settings.ServerSettings.WORKERS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.flink.Training;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.job.JobBuilder;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.ml.internal.job.Notes;
import dev.flinkps.ml.internal.job.Recipe;
import dev.flinkps.ml.internal.job.StreamInput;
import dev.flinkps.ml.internal.job.StreamOutputs;
import dev.flinkps.ml.settings.CommandSettings;
import dev.flinkps.ml.settings.OutputSettings;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that {@code flink-ps train} does, in a job of your own. It settles what the spec leaves open from the data, logs its decisions, and
 * adds the sources, the join, the loop, the gate and the outputs. A job that is restored keeps what it had settled.
 *
 * <pre>{@code
 * TrainingJob.on(env, SpecFile.read("job.yaml"));
 * env.execute();
 * }</pre>
 */
public final class TrainingJob {
    private static final Logger LOG = LoggerFactory.getLogger(TrainingJob.class);
    private static final Notes NOTES = new Notes(LOG::info, LOG::warn);

    private final Spec spec;
    private final JobView view;

    private TrainingJob(Spec spec, JobView view) {
        this.spec = spec;
        this.view = view;
    }

    /**
     * Learns from the files, the watched folder or the topic that the spec names as its data.
     *
     * @throws BadInputException for a spec or for data that cannot be learned
     */
    public static TrainingJob on(StreamExecutionEnvironment env, Spec spec) throws IOException, InterruptedException {
        Require.that(spec.has(DATA), "`data` is missing.");
        return add(env, spec, null);
    }

    private static TrainingJob add(StreamExecutionEnvironment env, Spec open, @Nullable StreamInput own)
            throws IOException, InterruptedException {
        Spec ofCommand = open.only(CommandSettings.ALL);
        Require.that(
                ofCommand.isEmpty(),
                "Only the command line takes " + ofCommand.texts().keySet() + ". Configure the environment instead.");
        Spec given = open.withDefault(WORKERS, Math.max(1, env.getParallelism()));
        given = given.withDefault(SERVERS, given.get(WORKERS));
        Duration interval = env.getConfiguration()
                .getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
                .orElse(Duration.ZERO);
        Require.that(
                !interval.isZero() || !StreamOutputs.areIn(given),
                "`predictions` and `dead-letters` appear with checkpoints, so enable those.");
        Recipe.check(given, own != null || Recipe.isStream(given), interval, NOTES);
        Optional<String> savepoint = env.getConfiguration().getOptional(StateRecoveryOptions.SAVEPOINT_PATH);
        Recipe recipe = Recipe.settle(
                given,
                own,
                savepoint.isPresent() ? Optional.of(Recipe.propertiesIn(savepoint.get())) : Optional.empty(),
                NOTES);
        String name = UUID.nameUUIDFromBytes(given.only(OutputSettings.ALL)
                        .without(List.of(OVERWRITE))
                        .texts()
                        .toString()
                        .getBytes(UTF_8))
                .toString();
        JobBuilder.Submission submission = new JobBuilder.Submission(name, Optional.empty(), false, reason -> reason);
        return new TrainingJob(
                recipe.stored(), JobBuilder.addTo(env, recipe, JobBuilder.learnerOf(recipe.spec()), submission));
    }

    /** The settled spec, as it is stored with the model. */
    public Spec spec() {
        return spec;
    }

    /** The loop, for its epochs, its versions and its progress. */
    public Training<?> training() {
        return view.training();
    }
}
