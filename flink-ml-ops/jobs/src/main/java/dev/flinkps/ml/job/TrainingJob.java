package dev.flinkps.ml.job;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.OutputSettings.OUTPUT;
import static dev.flinkps.ml.settings.OutputSettings.OVERWRITE;
import static dev.flinkps.ml.settings.ServerSettings.SERVERS;
import static dev.flinkps.ml.settings.ServerSettings.WORKERS;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.internal.job.JobBuilder;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.ml.internal.job.Notes;
import dev.flinkps.ml.internal.job.OwnRecords;
import dev.flinkps.ml.internal.job.Recipe;
import dev.flinkps.ml.internal.job.SideJob;
import dev.flinkps.ml.internal.job.StreamInput;
import dev.flinkps.ml.internal.job.StreamOutputs;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.ml.settings.CommandSettings;
import dev.flinkps.ml.settings.OutputSettings;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobListener;
import org.apache.flink.streaming.api.datastream.DataStream;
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

    private static final String COLLECTED = ".records-";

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
        return add(env, checked(env, spec, Recipe.isStream(spec)), null);
    }

    /**
     * Learns from records in the spec's format, which is JSON by default. Unless the job is restored, this first runs a job that reads
     * them. A bounded stream is collected in a file beside the output, and learned as files are. That file is deleted when {@code execute}
     * returns with the model saved. Of an unbounded stream, up to 5,000 records or 10 seconds are the sample to settle on.
     *
     * @throws BadInputException for a spec or for data that cannot be learned
     */
    public static TrainingJob on(DataStream<String> records, Spec spec) throws IOException, InterruptedException {
        Require.that(
                !spec.has(DATA) && !Recipe.isStream(spec),
                "A stream of records takes the place of `data`, `watch` and `labels`.");
        Require.that(
                !Set.of("parquet", "avro", "protobuf")
                        .contains(spec.find(FORMAT).orElse("")),
                "Records are text, so `format` cannot be " + spec.find(FORMAT).orElse("") + ".");
        StreamExecutionEnvironment env = records.getExecutionEnvironment();
        boolean bounded = ParameterServer.isBounded(records);
        Require.that(
                !bounded || spec.has(OUTPUT),
                "A bounded stream needs `output`, beside which its records are collected.");
        Spec given = checked(env, spec.withDefault(FORMAT, "json"), !bounded);
        Optional<String> savepoint = SideJob.restoredFrom(env);
        String beside = bounded
                ? Places.absolute(given.get(OUTPUT)).replaceFirst("/+$", "")
                : System.getProperty("java.io.tmpdir") + "/flink-ps";
        OwnRecords own = new OwnRecords(
                records,
                given,
                bounded && savepoint.isPresent()
                        ? Spec.ofCheckpoint(Recipe.propertiesIn(savepoint.get()))
                                .get(DATA)
                        : beside + COLLECTED + UUID.randomUUID());
        boolean keepsFile = savepoint.isPresent();
        try {
            if (savepoint.isEmpty()) {
                own.collect();
            }
            if (!bounded) {
                return add(env, given, own);
            }
            // The file is deleted in the end, so it must not be one of the user's.
            Require.that(
                    own.file().contains(COLLECTED), "The checkpoint is that of a job on files. Give those as `data`.");
            TrainingJob job = add(env, given.with(DATA, own.file()), null);
            env.registerJobListener(new DeletesWhenSaved(own, given.get(OUTPUT)));
            keepsFile = true;
            return job;
        } finally {
            if (!keepsFile) {
                own.deleteFile();
            }
        }
    }

    /** A job that is stopped with a savepoint also ends well, but saves no model, and needs its file again. */
    private record DeletesWhenSaved(OwnRecords records, String output) implements JobListener {
        @Override
        public void onJobSubmitted(@Nullable JobClient job, @Nullable Throwable failure) {}

        @Override
        public void onJobExecuted(@Nullable JobExecutionResult result, @Nullable Throwable failure) {
            try {
                if (failure == null
                        && Models.exists(output)
                        && Spec.ofModel(Models.open(output).properties())
                                .find(DATA)
                                .equals(Optional.of(Places.absolute(records.file())))) {
                    records.deleteFile();
                }
            } catch (IOException e) {
                LOG.warn("Could not delete {}.", records.file(), e);
            }
        }
    }

    private static Spec checked(StreamExecutionEnvironment env, Spec open, boolean stream)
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
        Recipe.check(given, stream, interval, NOTES);
        return given;
    }

    private static TrainingJob add(StreamExecutionEnvironment env, Spec given, @Nullable StreamInput own)
            throws IOException, InterruptedException {
        Optional<String> savepoint = SideJob.restoredFrom(env);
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

    /** The score of each example of a stream, from before it was learned. Bounded data that is learned in epochs has none. */
    public DataStream<ScoredBatch> scores() {
        return Optional.ofNullable(view.scores()).orElseThrow(() -> new BadInputException("Only a stream has scores."));
    }

    /** The records of a stream that could not be read. In files and bounded streams, {@code on-bad-line} decides about those. */
    public DataStream<DeadLetter> deadLetters() {
        return Optional.ofNullable(view.input())
                .orElseThrow(() -> new BadInputException("Only a stream has dead letters."))
                .stream()
                .deadLetters();
    }
}
