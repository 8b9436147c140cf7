package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.SEED;
import static dev.flinkps.ml.learn.ScheduleSettings.EPOCHS;
import static dev.flinkps.ml.learn.ScheduleSettings.HOLD_OUT;
import static dev.flinkps.ml.learn.ScheduleSettings.NEGATIVE_RATE;
import static dev.flinkps.ml.learn.ScheduleSettings.SHUFFLE;
import static dev.flinkps.ml.learn.ScheduleSettings.STRATEGY;
import static dev.flinkps.ml.learn.ScheduleSettings.VALIDATION;
import static dev.flinkps.ml.settings.InputSettings.WARM_START;
import static dev.flinkps.ml.settings.InputSettings.WARM_START_VERSION;
import static dev.flinkps.ml.settings.OutputSettings.OUTPUT;
import static dev.flinkps.ml.settings.OutputSettings.OVERWRITE;
import static dev.flinkps.ml.settings.OutputSettings.RECORD;
import static dev.flinkps.ml.settings.OutputSettings.RECORD_LIMIT;
import static dev.flinkps.ml.settings.OutputSettings.WINDOW;
import static dev.flinkps.ml.settings.PublishSettings.PUBLISH;
import static dev.flinkps.ml.settings.ServerSettings.ADMIT_AFTER;
import static dev.flinkps.ml.settings.ServerSettings.CACHE_MEMORY;
import static dev.flinkps.ml.settings.ServerSettings.EVICT_AFTER;
import static dev.flinkps.ml.settings.ServerSettings.NO_FAST_PULL;
import static dev.flinkps.ml.settings.ServerSettings.RESET_SLOTS;
import static dev.flinkps.ml.settings.ServerSettings.SERVERS;
import static dev.flinkps.ml.settings.ServerSettings.WORKERS;
import static java.util.Objects.requireNonNull;

import dev.flinkps.data.Dataset;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.learn.ColumnHealth;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.ScheduleSettings;
import dev.flinkps.ml.learn.ScoreHistory;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.settings.InputSettings;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.SerializableFunction;

/** Adds the job of a recipe to an environment: its sources, the join, the loop, the gate, and all that it writes. */
public final class JobBuilder {
    private JobBuilder() {}

    /**
     * What the one who submits a job decides.
     *
     * @param name stays the same through all starts of the run, and is no other run's. Kafka's transactions are called after it
     * @param keepsScores whether the scores are followed also for files
     * @param wording puts the reason of a dead letter into the reader's terms
     */
    public record Submission(
            String name, Optional<String> runId, boolean keepsScores, SerializableFunction<String, String> wording) {}

    /** The loop's part of a spec, which programs have too. */
    public static <I> ParameterServer<I> sized(ParameterServer<I> server, Spec spec) {
        spec.find(CACHE_MEMORY).ifPresent(server::cacheMemory);
        return server.workers(spec.get(WORKERS))
                .servers(spec.get(SERVERS))
                .fastPull(!spec.is(NO_FAST_PULL))
                .resetSlots(spec.is(RESET_SLOTS));
    }

    public static Learner learnerOf(Spec spec) {
        int sightings = spec.get(ADMIT_AFTER);
        Duration idle = spec.find(EVICT_AFTER).orElse(null);
        return Learner.of(spec)
                .withTables(table -> idle == null
                        ? table.admittedAfter(sightings)
                        : table.admittedAfter(sightings).evictedAfter(idle));
    }

    /** What the workers read in each epoch. */
    public static Dataset<SparseExample> datasetOf(ExampleFiles files, DataFiles data, RecordFormat format)
            throws IOException {
        Spec spec = data.spec();
        ExampleFiles kept =
                spec.find(HOLD_OUT).map(files::withoutEvery).orElse(files).keepingNegatives(spec.get(NEGATIVE_RATE));
        Dataset<SparseExample> learned = spec.is(SHUFFLE) ? kept.shuffled(spec.get(SEED)) : kept;
        if (!spec.has(HOLD_OUT) && !spec.has(VALIDATION)) {
            return learned;
        }
        ExampleFiles heldOut = (spec.has(HOLD_OUT)
                        ? files.onlyEvery(spec.get(HOLD_OUT))
                        : FileEvents.beside(data.openWhole(spec.get(VALIDATION), format), spec, files))
                .asHeldOut();
        return learned.followedBy(spec.get(MODEL).retrieves() ? heldOut.shuffled(spec.get(SEED)) : heldOut);
    }

    /** The learner is the recipe's. It is made beforehand, since an environment may take the class loader that has the user's classes. */
    public static JobView addTo(StreamExecutionEnvironment env, Recipe recipe, Learner learner, Submission submission)
            throws IOException, InterruptedException {
        Spec spec = recipe.spec();
        if (recipe.changesHeads()) {
            // The join and the scores of a head have operators of their own, which go with it.
            env.configure(new Configuration().set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true));
        }
        Directories.carryOverForgotten(recipe);
        StreamInput.Opened input = recipe.stream() == null
                ? null
                : recipe.stream().open(env, recipe.format(), spec, FeatureTables.ofStream(recipe));
        ParameterServer<SparseExample> server = input == null
                ? ParameterServer.on(env, datasetOf(requireNonNull(recipe.files()), recipe.data(), recipe.format()))
                : ParameterServer.on(input.stream().forWorkers());
        configure(sized(server, spec), recipe);
        submission.runId.ifPresent(server::runId);
        if (spec.get(STRATEGY) != ScheduleSettings.Strategy.PS) {
            Training<Void> byJoin = server.run(
                    learner.joinPlan(spec.get(EPOCHS), spec.get(STRATEGY) == ScheduleSettings.Strategy.BROADCAST));
            FeatureTables.prepare(recipe);
            return new JobView(byJoin);
        }
        boolean scored = input != null || submission.keepsScores;
        Training<ScoredBatch> training =
                server.saveOnlyWith(Learner.LOSS).run(recipe.settled().plan(learner.withScores(scored)));
        Versioning.addDestinations(training, spec);
        FeatureTables.prepare(recipe);
        ItemTables.addTo(recipe, input);
        if (input != null) {
            StreamOutputs.add(spec, training.outputs(), input.stream(), submission.name, submission.wording);
        }
        return new JobView(
                training,
                severalHeadsOf(spec),
                scored ? historiesOf(training.outputs(), spec) : Map.of(),
                input,
                scored ? training.outputs() : null,
                scored ? ColumnHealth.of(training.outputs(), recipe.format(), spec.get(WINDOW)) : null);
    }

    /** None for a model that has never had more than one. */
    private static List<String> severalHeadsOf(Spec spec) {
        ModelShape shape = new ModelShape(spec);
        return shape.heads().size() < 2
                ? List.of()
                : shape.liveHeads().stream().map(HeadSpec::name).toList();
    }

    /** By the name of each of several heads. That of a model's only head is empty. */
    private static Map<String, ScoreHistory> historiesOf(DataStream<ScoredBatch> scores, Spec spec) {
        List<String> heads = severalHeadsOf(spec);
        if (heads.isEmpty()) {
            return Map.of("", ScoreHistory.of(scores, "scores", spec.get(WINDOW), spec.get(NEGATIVE_RATE)));
        }
        Map<String, ScoreHistory> histories = new HashMap<>();
        for (String head : heads) {
            DataStream<ScoredBatch> own = scores.map(batch -> batch.head(head))
                    .name("pick " + head)
                    .uid("scores/head/" + head)
                    .setParallelism(scores.getParallelism());
            histories.put(head, ScoreHistory.of(own, "scores of " + head, spec.get(WINDOW)));
        }
        return histories;
    }

    private static void configure(ParameterServer<SparseExample> server, Recipe recipe) throws IOException {
        Spec spec = recipe.spec();
        // Waiting for full batches makes a join of files reproducible.
        if (recipe.stream() != null && (ArrivingRecords.areIn(spec) || !Feeds.areIn(spec))) {
            server.linger(ArrivingRecords.linger(spec));
        }
        server.overwrite(spec.is(OVERWRITE)).properties(recipe.stored().properties());
        if (spec.has(InputSettings.BIAS_SHIFT)) {
            server.shiftOnRestore("bias", BiasShift.totalIn(spec));
        }
        spec.find(OUTPUT).ifPresent(server::saveTo);
        spec.find(RECORD).ifPresent(server::recordTo);
        spec.find(RECORD_LIMIT).ifPresent(server::recordLimit);
        if (spec.has(WARM_START_VERSION)) {
            server.warmStartFrom(spec.get(WARM_START), spec.get(WARM_START_VERSION));
        } else {
            spec.find(WARM_START).ifPresent(server::warmStartFrom);
        }
        if (spec.has(PUBLISH)) {
            server.publish(GateRules.addTo(
                    Versioning.schedule(spec, recipe.stream() != null),
                    recipe.data(),
                    recipe.format(),
                    recipe.given()));
        }
    }
}
