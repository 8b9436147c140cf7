package dev.flinkps.cli.internal.train;

import static java.util.Objects.requireNonNull;

import dev.flinkps.cli.internal.flink.FlinkTarget;
import dev.flinkps.cli.internal.input.DataOptions;
import dev.flinkps.cli.internal.progress.JobDisplay;
import dev.flinkps.cli.internal.progress.JobView;
import dev.flinkps.cli.internal.progress.ProgressLine;
import dev.flinkps.cli.internal.progress.RunningJob;
import dev.flinkps.cli.internal.progress.TrainingReport;
import dev.flinkps.cli.internal.report.HtmlPage;
import dev.flinkps.cli.internal.report.ModelSummary;
import dev.flinkps.cli.internal.report.TestFindings;
import dev.flinkps.cli.internal.resume.CheckpointMark;
import dev.flinkps.cli.internal.resume.Checkpoints;
import dev.flinkps.cli.internal.resume.Origin;
import dev.flinkps.cli.internal.resume.ResumableRun;
import dev.flinkps.cli.internal.resume.RunDirectory;
import dev.flinkps.cli.internal.terminal.Report;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Recovery;
import dev.flinkps.flink.Traces;
import dev.flinkps.flink.Training;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.labels.JoinedStream;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ScoreHistory;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "train",
        description = "Train a model from files, or online from Kafka or a watched folder, and save it.")
final class TrainCommand implements Callable<Integer> {

    @Mixin
    private DataOptions data = new DataOptions();

    @Option(names = "--output", required = true, paramLabel = "DIR", description = "Where to save the model.")
    private String output = "";

    @Option(
            names = "--overwrite",
            description =
                    "Replace a model that is already in --output, a trace in --record, and another run's versions in --publish.")
    private boolean overwrite;

    @Option(names = "--test", paramLabel = "PATH", description = "Held-out data, to report the model's quality on.")
    private @Nullable String testPath;

    @Option(
            names = "--top",
            paramLabel = "K",
            description = "For two-tower, --test judges each user's best K items (default: ${DEFAULT-VALUE}).")
    private int top = 20;

    @Mixin
    private WarmStartOptions warmStart = new WarmStartOptions();

    @Option(
            names = "--record",
            paramLabel = "FILE",
            description = "Write a trace, from which replay repeats this run bit for bit.")
    private @Nullable Path trace;

    @Option(
            names = "--record-limit",
            paramLabel = "SIZE",
            description = "The size at which the trace ends, while training goes on (default: 16g).")
    private @Nullable MemorySize traceLimit;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Plot loss, AUC and throughput in one HTML file, renewed every ten seconds.")
    private @Nullable Path reportFile;

    @Option(
            names = "--window",
            paramLabel = "N",
            description =
                    "Labelled examples for each figure of the report and of a stream's metrics (default: ${DEFAULT-VALUE}).")
    private int window = 1000;

    @Option(names = "--detach", description = "Submit the job to --cluster, print its id, and return.")
    private boolean detach;

    @Mixin
    private LearningOptions learning = new LearningOptions();

    @Mixin
    private StreamOptions stream = new StreamOptions();

    @Mixin
    private LabelOptions labels = new LabelOptions();

    @Mixin
    private PublishOptions publishing = new PublishOptions();

    @Mixin
    private FlinkTarget flink = new FlinkTarget();

    @Mixin
    private Checkpoints checkpoints = new Checkpoints();

    @Mixin
    private Report report = new Report();

    @Mixin
    private Terminal terminal = new Terminal();

    private boolean submitted;
    private @Nullable TrainingReport page;

    @Override
    public Integer call() throws Exception {
        try {
            return run();
        } catch (IOException | RuntimeException e) {
            if (submitted || !flink.mayBeRecovering()) {
                throw e;
            }
            // Its own checkpoints, its own model or a silent broker must not end a job that is being recovered.
            StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
            Recovery.refuseIfNew(env, e);
            env.executeAsync(lastingName());
            return 0;
        }
    }

    /** A new JobManager finds the job that it recovers by its name. */
    private String lastingName() {
        return "flink-ps train " + output;
    }

    private int run() throws Exception {
        long start = System.nanoTime();
        check();
        data.warnings = terminal::warn;
        Map<String, String> earlier = warmStart.open();
        Origin origin = Origin.of(checkpoints, flink.savepoint(), output, earlier);
        warmStart.requireFound(earlier, origin);
        stream.nameGroupAfter(output);
        stream.keepKeysOf(origin);
        publishing.keepGate(origin, stream, terminal.err());
        TrainingInput input = settle(origin);
        RecordFormat format = input.format();
        ExampleFiles files = input.files();
        input.printColumns(terminal.err());
        List<SparseExample> streamSample = origin.isNew() ? input.firstOfStream(data, stream, labels) : List.of();
        if (origin.isNew()) {
            LabelReview.review(files, streamSample, format, learning.model.kind, terminal::warn);
        }
        learning.resolve(
                files,
                format,
                flink.workers,
                earlier,
                origin.properties(),
                origin.kind() == Origin.Kind.NOTHING ? streamSample : List.of());
        learning.checkMemory(format, flink.workers, flink.isEmbedded());
        Require.that(
                learning.strategy == LearningOptions.Strategy.PS || reportFile == null,
                "--report is for --strategy ps.");
        ExampleFiles test = testPath == null ? null : data.openWhole(testPath, format);
        if (trainUnlessDone(files, format)) {
            ModelSummary summary = new ModelSummary(Models.open(output), learning.model.kind, report);
            summary.describeTraining(files != null && data.onBadLine == DataOptions.OnBadLine.SKIP);
            summary.reviewLoss(terminal::warn);
            if (files != null) {
                files.reviewLabels(summary.model().progress().metrics(), terminal::warn);
            }
            if (test != null && learning.model.kind == ModelKind.TWO_TOWER) {
                summary.testRanking(test, files, top);
            } else if (test != null && testPath != null) {
                TestFindings findings = summary.test(test, testPath, terminal::warn);
                if (page != null) {
                    page.add(findings);
                }
            }
        }
        if (trace != null && Traces.isFull(trace)) {
            terminal.warn(trace + " has reached --record-limit, and lacks the rest of the run.");
        }
        report.put("seconds", (System.nanoTime() - start) / 1e9).print(terminal.out());
        return 0;
    }

    /** Takes over what an earlier run has decided, and settles the columns. */
    private TrainingInput settle(Origin origin) throws IOException {
        switch (origin.kind()) {
            case CHECKPOINT -> Inheritance.fromCheckpoint(origin.properties(), terminal.given(), learning);
            case MODEL ->
                Inheritance.fromModel(
                        origin.properties(), terminal.given(), stream.isStream(data.path) || labels.isOn(), learning);
            case FIRST_RELEASE, NOTHING -> {}
        }
        Require.that(
                !stream.watch
                        || learning.model.kind.recommends()
                        || origin.properties().containsKey("--format")
                        || data.format.isKnown(data.path),
                "Give --format: no file's name in " + data.path + " shows it yet.");
        if (origin.keepsReleaseRules()) {
            learning.keepReleaseRules();
        }
        if (data.split == null) {
            data.split = DataOptions.Split.valueOf(origin.split().toUpperCase(Locale.ROOT));
        }
        TrainingInput input = TrainingInput.of(
                data, stream, labels, learning.model.kind, origin.properties(), origin.settlesColumns());
        return origin.isNew() ? input.mixed(data, learning, publishing.isGated(), terminal) : input;
    }

    private void check() throws IOException, InterruptedException {
        flink.check();
        Require.writableLocation("--output", output);
        Require.between("--top", top, 1, 10_000);
        Require.between("--window", window, 10, 1_000_000);
        Require.that(!detach || !flink.isEmbedded(), "--detach needs --cluster.");
        if (trace != null) {
            Require.writableFile("--record", trace);
        }
        Require.that(trace != null || traceLimit == null, "--record-limit needs --record.");
        if (reportFile != null) {
            HtmlPage.checkTarget("--report", reportFile);
        }
        if (stream.isStream(data.path)) {
            checkpoints.keepFor(RunIdentity.ofStream(terminal.given(), output, overwrite), flink, terminal.err());
        }
        if (labels.isOn()) {
            stream.requireOutputsOutside(labels.location());
            StreamOptions.requireOutside("--output", output, "--labels", labels.location());
            Optional.ofNullable(checkpoints.directory)
                    .ifPresent(folder ->
                            StreamOptions.requireOutside("--checkpoint-dir", folder, "--labels", labels.location()));
        }
        if (stream.isStream(data.path) || labels.isOn()) {
            StreamOptions.requireOutside("--output", output, data.path);
            if (checkpoints.directory != null) {
                StreamOptions.requireOutside("--checkpoint-dir", checkpoints.directory, data.path);
            }
        }
        checkpoints.followCluster(flink);
        if (learning.model.kind == ModelKind.TWO_TOWER && !terminal.given().hasMatchedOption("--linger")) {
            // A batch of one has no negatives, and teaches nothing.
            stream.linger = Duration.ofSeconds(5);
        }
        labels.check(data.path, stream, learning.model.kind);
        stream.check(data.path, labels.isOn(), checkpoints.interval());
    }

    /** False if the job was left to run by itself. */
    private boolean trainUnlessDone(@Nullable ExampleFiles files, RecordFormat format) throws Exception {
        Map<String, String> identity =
                new RunIdentity(data, learning, stream, labels, flink, trace, reportFile != null).of(files, format);
        ResumableRun.Output target = new ResumableRun.Output(output, overwrite, checkpoints.findsIdInState(flink));
        return ResumableRun.with(checkpoints, flink, identity, target, run -> complete(files, format, run));
    }

    private boolean complete(@Nullable ExampleFiles files, RecordFormat format, ResumableRun run) throws Exception {
        boolean ownModel = run.resumesAfterSaving();
        boolean bounded = stream.ends(data.path);
        if (ownModel && bounded && !endIsDue(run.directory(), files != null)) {
            terminal.err().println("This run has already finished, and saved its model in " + output + ".");
            report.put("resumed_from_examples", Models.open(output).progress().examples());
        } else {
            run.requireOwnOutput("a model");
            Require.that(
                    !ownModel || bounded || checkpoints.hasStart(run.directory()),
                    "This run has saved a model in " + output + ", but " + checkpoints.directory
                            + " has no checkpoint to go on from. Name its savepoint with --from-savepoint, or start a new run with --warm-start.");
            RunningJob.End end = train(files, format, run);
            if (end != RunningJob.End.FINISHED) {
                return end == RunningJob.End.DRAINED;
            }
        }
        run.directory().discardCheckpoints();
        return true;
    }

    private boolean commitsOutputs() {
        return publishing.isOn() || stream.hasOutputs();
    }

    /** The model is saved before the last checkpoint, which commits the versions and the predictions. */
    private boolean endIsDue(RunDirectory run, boolean onFiles) throws IOException {
        return run.latestCheckpoint().isPresent()
                ? commitsOutputs() || !onFiles
                : commitsOutputs() && !run.hasCheckpointed();
    }

    private RunningJob.End train(@Nullable ExampleFiles files, RecordFormat format, ResumableRun run) throws Exception {
        boolean scored = files == null || reportFile != null;

        // The user's classes are loaded here, before the environment takes the thread's class loader.
        TrainingPlan<SparseExample, ScoredBatch> plan = learning.plan(format, scored);
        StreamExecutionEnvironment env = run.environment(files == null, learning.model.jars, terminal.err());
        JoinedStream joined = labels.isOn() ? join(env, format) : null;
        ExampleStream input = joined != null
                ? joined.stream()
                : files != null
                        ? null
                        : stream.open(
                                env,
                                data.path,
                                format,
                                learning.model.isUnscaledLeastSquares(),
                                learning.model.negativeRate());
        ParameterServer<SparseExample> server = input == null
                ? ParameterServer.on(env, learning.dataset(requireNonNull(files), data, format))
                : ParameterServer.on(input.examples());
        // Waiting for full batches makes a join of files reproducible.
        if (stream.isStream(data.path)) {
            server.linger(stream.linger);
        }
        run.configure(server);
        server.properties(learning.asOptions())
                .properties(data.asOptions(files == null ? format : files.resolvedFormat()));
        if (labels.isOn()) {
            server.properties(stream.keyProperties(data.path, labels.location()));
        }
        Optional.ofNullable(trace).ifPresent(server::recordTo);
        Optional.ofNullable(traceLimit).ifPresent(server::recordLimit);
        warmStart.configure(server);
        publishing.configure(server, input != null, data, format, learning);
        JobView view;
        if (learning.strategy == LearningOptions.Strategy.PS) {
            Training<ScoredBatch> training = server.saveOnlyWith(Learner.LOSS).run(plan);
            publishing.addDestinations(training, stream);
            if (commitsOutputs() && checkpoints.directory != null) {
                CheckpointMark.addTo(training.epochs(), run.directory().checkpointMark());
            }
            if (input != null) {
                stream.addOutputs(
                        training.outputs(), input, run.directory().id(), learning.model.kind, format.classes());
            }
            view = new JobView(
                    training, scored ? ScoreHistory.of(training.outputs(), "scores", window) : null, input, joined);
        } else {
            view = new JobView(server.run(learning.joinPlan(format)), null, null, null);
        }

        String name = flink.mayBeRecovering()
                ? lastingName()
                : "flink-ps train " + run.directory().id();
        Optional<Progress> earlier = run.saved();
        submitted = true;
        JobClient client = run.submit(env, name, terminal.err());
        if (!flink.isEmbedded()) {
            report.put("job_id", client.getJobID().toString());
        }
        if (detach || flink.isDetached(env)) {
            return RunningJob.End.DETACHED;
        }
        return follow(client, view, run, plan.epochs(), earlier);
    }

    private JoinedStream join(StreamExecutionEnvironment env, RecordFormat format) throws IOException {
        float largest = StreamOptions.largestValue(learning.model.isUnscaledLeastSquares());
        return labels.join()
                .keepingNegatives(learning.model.negativeRate())
                .join(
                        env,
                        "join",
                        labels.impressions(data, stream, format, largest),
                        labels.labels(data, stream, format, largest));
    }

    private RunningJob.End follow(
            JobClient client, JobView view, ResumableRun run, int epochs, Optional<Progress> earlier) throws Exception {
        page = reportFile == null
                ? null
                : new TrainingReport(reportFile, data.path, learning.asOptions(), publishing.gatedFolders());
        JobDisplay line = new ProgressLine(terminal.err(), view.isStream() ? 0 : epochs);
        RunningJob job = new RunningJob(
                client,
                flink,
                run.failures()::explain,
                view,
                labels.isOn() ? new JoinDisplay(line, labels.location(), labels.longestWait()) : line,
                page);
        RunningJob.End end = view.isStream()
                ? job.followStream(
                        stream.stopAfter,
                        checkpoints.savepoints(run.directory(), flink.isEmbedded()),
                        () -> endOfStream(run, earlier))
                : job.follow(
                        !flink.isEmbedded(),
                        () -> run.saved().isPresent() ? RunningJob.End.FINISHED : RunningJob.End.STOPPED);

        JobView.Status last = job.last();
        publishing.describe(last.versions(), report);
        if (checkpoints.restores()) {
            report.put("resumed_from_examples", last.restored().examples());
        }
        if (view.isStream()) {
            report.put("dead_letters", last.deadLetters());
            JoinSummary.describe(last.join(), report, terminal::warn);
        }
        boolean inputEnds = stream.ends(data.path);
        if (learning.strategy == LearningOptions.Strategy.PS && NothingLearned.describes(last)) {
            if (inputEnds && flink.isEmbedded() && !job.wasStopped()) {
                run.directory().discardCheckpoints();
            }
            NothingLearned.review(
                    last, inputEnds && !job.wasStopped(), stream.hasPredictions(), report, terminal.err());
            return RunningJob.End.STOPPED;
        }
        if (end != RunningJob.End.STOPPED || inputEnds) {
            publishing.requireSaved(last.versions(), run, inputEnds && !job.wasStopped(), output);
        }
        if (end == RunningJob.End.STOPPED) {
            terminal.err().println("The job was stopped from elsewhere, and saved no new model.");
        }
        return end;
    }

    /** Flink reports a job that somebody has stopped as finished, so the model must tell. */
    private RunningJob.End endOfStream(ResumableRun run, Optional<Progress> earlier) throws IOException {
        Optional<Progress> saved = run.saved();
        if (saved.isEmpty() || (saved.equals(earlier) && !stream.ends(data.path))) {
            return RunningJob.End.STOPPED;
        }
        return stream.ends(data.path) && flink.isEmbedded() ? RunningJob.End.FINISHED : RunningJob.End.DRAINED;
    }
}
