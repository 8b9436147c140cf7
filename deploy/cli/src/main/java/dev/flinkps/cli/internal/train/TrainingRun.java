package dev.flinkps.cli.internal.train;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ScheduleSettings.EPOCHS;
import static dev.flinkps.ml.learn.ScheduleSettings.STRATEGY;
import static dev.flinkps.ml.settings.CommandSettings.CHECKPOINT_DIR;
import static dev.flinkps.ml.settings.CommandSettings.DETACH;
import static dev.flinkps.ml.settings.CommandSettings.JAR;
import static dev.flinkps.ml.settings.CommandSettings.REPORT;
import static dev.flinkps.ml.settings.CommandSettings.STOP_AFTER;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.JoinSettings.LABELS;
import static dev.flinkps.ml.settings.OutputSettings.OUTPUT;
import static dev.flinkps.ml.settings.OutputSettings.OVERWRITE;
import static dev.flinkps.ml.settings.OutputSettings.PREDICTIONS;
import static dev.flinkps.ml.settings.PublishSettings.PUBLISH;

import dev.flinkps.cli.internal.files.UserJars;
import dev.flinkps.cli.internal.flink.EmbeddedFlink;
import dev.flinkps.cli.internal.flink.FlinkTarget;
import dev.flinkps.cli.internal.progress.JobDisplay;
import dev.flinkps.cli.internal.progress.ProgressLine;
import dev.flinkps.cli.internal.progress.RunningJob;
import dev.flinkps.cli.internal.progress.TrainingReport;
import dev.flinkps.cli.internal.report.HtmlPage;
import dev.flinkps.cli.internal.report.TestFindings;
import dev.flinkps.cli.internal.resume.CheckpointMark;
import dev.flinkps.cli.internal.resume.Checkpoints;
import dev.flinkps.cli.internal.resume.ResumableRun;
import dev.flinkps.cli.internal.resume.RunDirectory;
import dev.flinkps.cli.internal.score.VersionLine;
import dev.flinkps.cli.internal.terminal.Failures;
import dev.flinkps.cli.internal.terminal.Flags;
import dev.flinkps.cli.internal.terminal.Report;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.Recovery;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.internal.job.ArrivingRecords;
import dev.flinkps.ml.internal.job.JobBuilder;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.ml.internal.job.Notes;
import dev.flinkps.ml.internal.job.Recipe;
import dev.flinkps.ml.internal.job.StreamOutputs;
import dev.flinkps.ml.internal.job.Versioning;
import dev.flinkps.ml.learn.ColumnHealth;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ScheduleSettings;
import dev.flinkps.ml.settings.CommandSettings;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.VersionTally;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** One start of {@code train}: it finds the checkpoint to go on from, submits the job, and follows it to its end. */
final class TrainingRun {
    /** One late event for so many examples does no harm. */
    private static final int LATE_ONE_IN = 100;

    private final Spec given;
    private final String output;
    private final FlinkTarget flink;
    private final Checkpoints checkpoints;
    private final Report report;
    private final Terminal terminal;

    /** Whether the input has an end. */
    private final boolean ends;

    private boolean submitted;
    private @Nullable TrainingReport page;

    TrainingRun(Spec given, Report report, Terminal terminal) {
        this.given = given;
        this.report = report;
        this.terminal = terminal;
        output = given.get(OUTPUT);
        flink = new FlinkTarget(given);
        checkpoints = new Checkpoints(given);
        ends = ArrivingRecords.end(given);
    }

    Recipe settle() throws IOException, InterruptedException {
        boolean stream = Recipe.isStream(given);
        flink.check();
        Require.that(!given.is(DETACH) || !flink.isEmbedded(), "--detach needs --cluster.");
        Require.that(
                stream || !given.has(STOP_AFTER),
                "--stop-after is for a stream: a Kafka topic, a folder with --watch, or a join with --labels.");
        if (given.has(REPORT)) {
            HtmlPage.checkTarget("--report", given.get(REPORT));
        }
        checkpoints.followCluster(flink);
        Notes notes = new Notes(terminal::say, terminal::warn);
        Recipe.check(given, stream, checkpoints.interval(), notes);
        if (ArrivingRecords.areIn(given)) {
            checkpoints.keepFor(RunIdentity.ofStream(given), flink, terminal.err());
        }
        if (stream && checkpoints.directory != null) {
            for (Spec feed : Feeds.in(given)) {
                Places.requireOutside(CHECKPOINT_DIR, checkpoints.directory, LABELS, feed);
            }
            Places.requireOutside(CHECKPOINT_DIR, checkpoints.directory, DATA, given);
        }
        UserJars.load(jars());
        Recipe recipe = settleWhileFlinkLoads(notes);
        Require.that(
                !recipe.changesInputs()
                        || given.is(CommandSettings.RESUME)
                        || given.has(CommandSettings.FROM_SAVEPOINT),
                "That would change the run in " + checkpoints.directory
                        + ". Pass --resume to go on with the changes, or --overwrite to start a new run in its place.");
        Require.that(inRounds(recipe) || !given.has(REPORT), "--report is for --strategy ps.");
        if (recipe.spec().get(MODEL).hasEmbeddings()) {
            requireHeap(recipe.settled().heapBytes(flink.workers()));
        }
        return recipe;
    }

    private Recipe settleWhileFlinkLoads(Notes notes) throws IOException, InterruptedException {
        CompletableFuture<?> loading =
                flink.isEmbedded() ? EmbeddedFlink.loadAhead() : CompletableFuture.completedFuture(null);
        try {
            return Recipe.settle(flink.spec(), null, checkpoints.restoredProperties(flink, output), notes);
        } finally {
            // A process that ended meanwhile would leave its files behind.
            loading.join();
        }
    }

    private List<Path> jars() {
        return given.get(JAR).stream().map(Path::of).toList();
    }

    private static boolean inRounds(Recipe recipe) {
        return recipe.spec().get(STRATEGY) == ScheduleSettings.Strategy.PS;
    }

    private void requireHeap(long needed) {
        long heap = Runtime.getRuntime().maxMemory();
        Require.that(
                !flink.isEmbedded() || needed < heap / 4 * 3,
                String.format(
                        Locale.ROOT,
                        "The net and the batches of %d workers need about %,d MB, and Flink needs more, but the heap has %,d MB. Lower --rank, --hidden or --batch-size, or raise -Xmx in FLINK_PS_JAVA_OPTS.",
                        flink.workers(),
                        needed / 1_000_000,
                        heap / 1_000_000));
    }

    /** Its own checkpoints, its own model or a silent broker must not end a job that is being recovered. */
    void failUnlessRecovering(Exception failure) throws Exception {
        if (submitted || !flink.mayBeRecovering()) {
            throw failure;
        }
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        Recovery.refuseIfNew(env, failure instanceof BadInputException refusal ? Failures.withFlags(refusal) : failure);
        env.executeAsync(lastingName());
    }

    /** A new JobManager finds the job that it recovers by its name. */
    private String lastingName() {
        return "flink-ps train " + output;
    }

    /** Trains, unless an earlier start has finished the run. False if there is no model to describe yet. */
    boolean complete(Recipe recipe) throws Exception {
        ResumableRun.Output target =
                new ResumableRun.Output(output, given.is(OVERWRITE), checkpoints.findsIdInState(flink));
        return ResumableRun.with(checkpoints, flink, RunIdentity.of(recipe), target, run -> {
            boolean ownModel = run.resumesAfterSaving();
            if (ownModel && ends && !endIsDue(run.directory(), recipe.files() != null)) {
                terminal.say("This run has already finished, and saved its model in " + output + ".");
                report.put(
                        "resumed_from_examples", Models.open(output).progress().examples());
            } else {
                run.requireOwnOutput("a model");
                Require.that(
                        !ownModel || ends || checkpoints.hasStart(run.directory()),
                        "This run has saved a model in " + output + ", but " + checkpoints.directory
                                + " has no checkpoint to go on from. Name its savepoint with --from-savepoint, or start a new run with --warm-start.");
                RunningJob.End end = train(recipe, run);
                if (end != RunningJob.End.FINISHED) {
                    return end == RunningJob.End.DRAINED;
                }
            }
            run.directory().discardCheckpoints();
            return true;
        });
    }

    private boolean commitsOutputs() {
        return given.has(PUBLISH) || StreamOutputs.areIn(given);
    }

    /** The model is saved before the last checkpoint, which commits the versions and the predictions. */
    private boolean endIsDue(RunDirectory run, boolean onFiles) throws IOException {
        return run.latestCheckpoint().isPresent()
                ? commitsOutputs() || !onFiles
                : commitsOutputs() && !run.hasCheckpointed();
    }

    private RunningJob.End train(Recipe recipe, ResumableRun run) throws Exception {
        Learner learner = JobBuilder.learnerOf(recipe.spec());
        StreamExecutionEnvironment env = run.environment(recipe.files() == null, jars(), terminal.err());
        JobView view = JobBuilder.addTo(
                env,
                recipe,
                learner,
                new JobBuilder.Submission(run.directory().id(), run.idToGive(), given.has(REPORT), Flags::addTo));
        if (inRounds(recipe) && commitsOutputs() && checkpoints.directory != null) {
            CheckpointMark.addTo(view.training().epochs(), run.directory().checkpointMark());
        }
        Optional<Progress> earlier = run.saved();
        submitted = true;
        JobClient client = run.submit(
                env,
                flink.mayBeRecovering()
                        ? lastingName()
                        : "flink-ps train " + run.directory().id(),
                terminal.err());
        if (!flink.isEmbedded()) {
            report.put("job_id", client.getJobID().toString());
        }
        if (given.is(DETACH) || flink.isDetached(env)) {
            return RunningJob.End.DETACHED;
        }
        Spec stored = recipe.stored();
        page = given.find(REPORT)
                .map(file -> new TrainingReport(file, given.get(DATA), stored, Versioning.gatedFolders(given)))
                .orElse(null);
        JobDisplay line = new ProgressLine(terminal.err(), view.isStream() ? 0 : stored.get(EPOCHS));
        HealthDisplay health =
                new HealthDisplay(Feeds.areIn(given) ? new JoinDisplay(line, stored.over(given)) : line, stored);
        RunningJob job =
                new RunningJob(client, flink, run.failures()::explain, view, view.isStream() ? health : line, page);
        RunningJob.End end = view.isStream()
                ? job.followStream(
                        given.find(STOP_AFTER).orElse(null),
                        checkpoints.savepoints(run.directory(), flink.isEmbedded()),
                        () -> endOfStream(run, earlier))
                : job.follow(
                        !flink.isEmbedded(),
                        () -> run.saved().isPresent() ? RunningJob.End.FINISHED : RunningJob.End.STOPPED);
        if (view.isStream()) {
            health.warnOf(job.last().health());
        }
        describe(job.last(), view.isStream());
        return review(end, job, run, inRounds(recipe));
    }

    /** Flink reports a job that somebody has stopped as finished, so the model must tell. */
    private RunningJob.End endOfStream(ResumableRun run, Optional<Progress> earlier) throws IOException {
        Optional<Progress> saved = run.saved();
        if (saved.isEmpty() || (saved.equals(earlier) && !ends)) {
            return RunningJob.End.STOPPED;
        }
        return ends && flink.isEmbedded() ? RunningJob.End.FINISHED : RunningJob.End.DRAINED;
    }

    private void describe(JobView.Status last, boolean stream) {
        if (given.has(PUBLISH)) {
            VersionTally versions = last.versions();
            report.put("versions_passed", versions.passed())
                    .put("versions_held_back", versions.heldBack())
                    .put("last_passed_version", versions.lastPassed());
            // The progress has already shown them as text.
            if (report.isJson()) {
                report.put(
                        "held_back",
                        versions.recentHeldBack().stream().map(VersionLine::of).toList());
            }
        }
        if (checkpoints.restores()) {
            report.put("resumed_from_examples", last.restored().examples());
        }
        if (stream) {
            report.put("dead_letters", last.deadLetters());
            last.features().forEach(report::put);
            last.health().leftOut().forEach(report::put);
            if (!last.health().newColumns().isEmpty()) {
                report.put("new_columns", List.copyOf(last.health().newColumns().keySet()));
            }
            List<String> vanished = last.health().columns().stream()
                    .filter(ColumnHealth.Shares::hasVanished)
                    .map(ColumnHealth.Shares::column)
                    .toList();
            if (!vanished.isEmpty()) {
                report.put("vanished_columns", vanished);
            }
            long late = last.features().getOrDefault(FeatureStream.LATE, 0L);
            if (late > last.progress().examples() / LATE_ONE_IN) {
                terminal.warn(String.format(
                        Locale.ROOT,
                        "%,d events came after their step had closed, so some examples had other features than the definition gives, or none. Raise --out-of-order.",
                        late));
            }
            if (last.heads().isEmpty()) {
                JoinSummary.describe(last.join(), report, terminal::warn);
            }
            last.heads()
                    .forEach((head, own) -> JoinSummary.describe(
                            own.join(), report.head(head), warning -> terminal.warn("Head " + head + ": " + warning)));
        }
    }

    /** Fails if the job has ended without the model that it was to save. */
    private RunningJob.End review(RunningJob.End end, RunningJob job, ResumableRun run, boolean inRounds)
            throws IOException {
        boolean inputEnded = ends && !job.wasStopped();
        if (inRounds && NothingLearned.describes(job.last())) {
            if (inputEnded && flink.isEmbedded()) {
                run.directory().discardCheckpoints();
            }
            NothingLearned.review(job.last(), inputEnded, given.has(PREDICTIONS), report, terminal.err());
            return RunningJob.End.STOPPED;
        }
        Optional<String> reason = end == RunningJob.End.STOPPED && !ends
                ? Optional.empty()
                : HeldBack.reason(given, job.last().versions(), run.saved(), inputEnded);
        if (reason.isPresent()) {
            if (inputEnded) {
                // They are of a job that has ended, from which nothing can go on.
                run.directory().discardCheckpoints();
            }
            throw new BadInputException("No model was saved in " + output + ", because " + reason.get());
        }
        if (end == RunningJob.End.STOPPED) {
            terminal.say("The job was stopped from elsewhere, and saved no new model.");
        }
        return end;
    }

    void addToPage(Map<String, TestFindings> findings) throws IOException {
        if (page != null) {
            page.add(findings);
        }
    }
}
