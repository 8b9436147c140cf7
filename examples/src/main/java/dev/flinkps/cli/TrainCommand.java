package dev.flinkps.cli;

import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.metric.Metrics;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.LibSvm;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.linear.BinaryScores;
import dev.flinkps.ml.linear.LogisticModel;
import dev.flinkps.ml.linear.LogisticRegression;
import dev.flinkps.model.Model;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "train", description = "Train a model on an embedded Flink, and save it.")
final class TrainCommand implements Callable<Integer> {
    @Mixin
    private DataOptions data = new DataOptions();

    @Option(names = "--output", required = true, paramLabel = "DIR", description = "Where to save the model.")
    private Path output = Path.of("");

    @Option(
            names = "--overwrite",
            description = "Replace a model that is already in --output, and a trace in --record.")
    private boolean overwrite;

    @Option(
            names = "--test",
            paramLabel = "PATH",
            description = "Held-out LIBSVM data, to report log loss, AUC and accuracy on.")
    private @Nullable String testPath;

    @Option(
            names = "--warm-start",
            paramLabel = "DIR",
            description = "Continue from a saved model, with its optimizer slots.")
    private @Nullable Path warmStart;

    @Option(
            names = "--record",
            paramLabel = "FILE",
            description = "Write a trace, from which replay repeats this run bit for bit.")
    private @Nullable Path trace;

    @Mixin
    private LearningOptions learning = new LearningOptions();

    @Mixin
    private FlinkTarget flink = new FlinkTarget();

    @Mixin
    private Checkpoints checkpoints = new Checkpoints();

    @Mixin
    private Report report = new Report();

    @Mixin
    private Terminal terminal = new Terminal();

    @Override
    public Integer call() throws Exception {
        long start = System.nanoTime();
        flink.check();

        Require.writableDirectory("--output", output);
        if (trace != null) {
            Require.writableFile("--record", trace);
        }
        LibSvm examples = data.open(data.path, Labels.BINARY);
        TrainingPlan<SparseExample, Void> plan = learning.plan(flink.workers, DataOptions.featuresPerExample(examples));
        LibSvm test = testPath == null ? null : data.open(testPath, Labels.BINARY);
        if (test != null) {
            // A bad line must not surface only after hours of training.
            test.forEach(example -> {});
        }
        Model model = trainUnlessDone(plan, examples);
        Metrics metrics = model.progress().metrics();
        report.put("examples", model.progress().examples())
                .put("rows", model.tables().stream().mapToLong(model::rows).sum())
                .put("model_sha256", model.sha256())
                .put("progressive_logloss", metrics.mean(LogisticRegression.LOG_LOSS));
        if (data.onBadLine == DataOptions.OnBadLine.SKIP) {
            report.put(
                    "bad_lines",
                    metrics.count(LibSvm.BAD_LINES) / model.progress().epochs());
        }
        if (test != null) {
            evaluate(LogisticModel.load(model), test);
        }
        report.put("seconds", (System.nanoTime() - start) / 1e9).print(terminal.out());
        return 0;
    }

    private Model trainUnlessDone(TrainingPlan<SparseExample, Void> plan, LibSvm examples) throws Exception {
        try (ScratchDirectory scratch = new ScratchDirectory();
                RunDirectory run = checkpoints.openRun(scratch.path(), identity(examples))) {
            if (checkpoints.resume
                    && Model.existsIn(output)
                    && Model.open(output).runId().equals(run.id())) {
                terminal.err().println("This run has already finished, and saved its model in " + output + ".");
                report.put(
                        "resumed_from_examples", Model.open(output).progress().examples());
            } else {
                Require.that(
                        overwrite || !Model.existsIn(output),
                        output + " already holds a model. Pass --overwrite to replace it.");
                train(plan, examples, run, scratch.path());
            }
            run.discardCheckpoints();
            return Model.open(output);
        }
    }

    /** What a resumed run must share with the one that took the checkpoint. */
    private Map<String, String> identity(LibSvm examples) {
        Map<String, String> identity = learning.asOptions(flink.workers);
        if (trace == null) {
            identity.keySet().retainAll(Set.of("--model", "--optimizer", "--epochs", "--seed"));
        } else {
            // A trace describes one job, so nothing about it may change.
            identity.putIfAbsent("--batch-size", "not given");
            identity.putAll(
                    Map.of("--workers", String.valueOf(flink.workers), "--servers", String.valueOf(flink.servers)));
        }
        identity.put(
                "--record",
                trace == null ? "not given" : trace.toAbsolutePath().normalize().toString());
        identity.put("--data", examples.fingerprint());
        return identity;
    }

    private void train(TrainingPlan<SparseExample, Void> plan, LibSvm examples, RunDirectory run, Path scratch)
            throws Exception {
        if (checkpoints.resume) {
            terminal.err()
                    .println(run.latestCheckpoint()
                            .map(checkpoint -> "Resuming from checkpoint " + checkpoint + ".")
                            .orElse("No checkpoint in " + checkpoints.directory + " yet: starting afresh."));
        }
        Configuration config = new Configuration();
        checkpoints.configure(config, run);
        StreamExecutionEnvironment env = flink.environment(scratch, config);
        ParameterServer<SparseExample> server = flink.size(ParameterServer.on(env, examples))
                .saveTo(output.toAbsolutePath().toString())
                .overwrite(overwrite)
                .runId(run.id());
        learning.asOptions(flink.workers).forEach(server::property);
        data.asOptions().forEach(server::property);
        if (trace != null) {
            server.recordTo(trace);
        }
        if (warmStart != null) {
            server.warmStartFrom(warmStart.toAbsolutePath().toString());
        }
        Training<Void> training = server.run(plan);
        JobClient job = env.executeAsync("flink-ps train");
        ProgressLine line = new ProgressLine(terminal.err(), plan.epochs());
        line.follow(job, training);
        line.showEpochs(Model.open(output).progress());
        if (checkpoints.resume) {
            report.put(
                    "resumed_from_examples",
                    training.restoredProgress(job).get().examples());
        }
    }

    private void evaluate(LogisticModel model, LibSvm test) throws IOException {
        BinaryScores scores = new BinaryScores();
        long badLines = test.forEach(example -> scores.add(model.margin(example), example.label() > 0));
        report.put("test_logloss", scores.logLoss())
                .put("test_auc", scores.auc())
                .put("test_accuracy", scores.accuracy());
        if (badLines > 0) {
            report.put("test_bad_lines", badLines);
        }
    }
}
