package dev.flinkps.cli.internal.deep;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.cli.internal.flink.FlinkTarget;
import dev.flinkps.cli.internal.progress.JobDisplay;
import dev.flinkps.cli.internal.progress.RunningJob;
import dev.flinkps.cli.internal.resume.Checkpoints;
import dev.flinkps.cli.internal.resume.ResumableRun;
import dev.flinkps.data.DivergenceException;
import dev.flinkps.data.PendingFile;
import dev.flinkps.deep.optimize.DeepTraining;
import dev.flinkps.deep.optimize.LogEntry;
import dev.flinkps.deep.optimize.Objective;
import dev.flinkps.deep.optimize.TrainedNet;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.model.Model;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;

/** One run of {@code deep}: its job, and the files that it leaves in its folder. */
record DeepRun(Path folder, Objective objective, KVPlan<Void> plan, int workers, Map<String, String> options) {
    private static final String NET_FILE = "net.safetensors";
    private static final String LOG_FILE = "log.csv";

    String name() {
        return folder.getFileName().toString();
    }

    /** In a sweep, a rate that is too high is a result like any other. */
    Map<String, Object> complete(
            FlinkTarget flink,
            Checkpoints checkpoints,
            List<Path> jars,
            boolean overwrite,
            PrintWriter err,
            boolean inSweep)
            throws Exception {
        Map<String, Object> result = new LinkedHashMap<>(Map.of("name", name()));
        ResumableRun.Output output = new ResumableRun.Output(folder.toString(), overwrite, false);
        Optional<String> failure = ResumableRun.with(checkpoints, flink, options, output, run -> {
            Optional<String> divergence = Optional.empty();
            try {
                trainUnlessDone(run, flink, jars, err);
            } catch (ExecutionException e) {
                divergence =
                        Optional.of(divergenceIn(e).filter(message -> inSweep).orElseThrow(() -> e));
            }
            run.directory().discardCheckpoints();
            return divergence;
        });
        if (failure.isPresent()) {
            result.put("failure", failure.get());
            err.println(name() + ": " + failure.get()
                    + (Model.exists(folder) ? " Its folder and the report keep an earlier run." : ""));
        } else {
            describe(result);
        }
        return result;
    }

    private static Optional<String> divergenceIn(Throwable failure) {
        return ExceptionUtils.findThrowableSerializedAware(
                        failure, DivergenceException.class, DeepRun.class.getClassLoader())
                .map(Throwable::getMessage);
    }

    private void trainUnlessDone(ResumableRun run, FlinkTarget flink, List<Path> jars, PrintWriter err)
            throws Exception {
        if (run.resumesAfterSaving()) {
            err.println(name() + " has already finished.");
            return;
        }
        run.requireOwnOutput("another run");
        StreamExecutionEnvironment env = run.environment(false, jars, err);
        ParameterServer<Void> server = run.configure(ParameterServer.on(env)).workers(workers);
        options.forEach(server::property);
        Training<Void> training = server.run(plan);
        JobClient job = run.submit(
                env, "flink-ps deep " + name() + " " + run.directory().id(), err);
        new RunningJob(job, flink, run.failures()::explain, new JobView(training), new Display(name(), err), null)
                .follow(!flink.isEmbedded(), () -> RunningJob.End.FINISHED);
        Require.that(run.saved().isPresent(), "The job was stopped from elsewhere, and saved no net.");
    }

    private void describe(Map<String, Object> result) throws IOException, NoSuchAlgorithmException {
        Model model = Model.open(folder);
        byte[] net = TrainedNet.of(model).safetensors(objective);
        List<LogEntry> log = TrainedNet.of(model).log();
        PendingFile.replace(folder.resolve(NET_FILE), net);
        PendingFile.replace(
                folder.resolve(LOG_FILE),
                log.stream()
                        .map(entry -> String.format(
                                Locale.ROOT,
                                "%d,%d,%.3f,%.6f,%.6f,%.6f,%s,%d\n",
                                entry.steps(),
                                entry.examples(),
                                entry.seconds(),
                                entry.loss(),
                                entry.testLoss(),
                                entry.testError(),
                                entry.leader() < 0 ? "" : String.valueOf(entry.leader()),
                                entry.bytesMoved()))
                        .collect(Collectors.joining(
                                "", "steps,examples,seconds,loss,test_loss,test_error,leader,bytes_moved\n", ""))
                        .getBytes(UTF_8));
        LogEntry last = log.get(log.size() - 1);
        long examples = model.progress().metrics().count(DeepTraining.LOSS);
        result.put("examples", examples);
        result.put(
                "parameters",
                objective.weights().stream().mapToLong(Objective.Tensor::size).sum());
        result.put(
                "model_sha256",
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(net)));
        result.put("test_accuracy", Math.rint(1e6 * (1 - last.testError())) / 1e6);
        result.put("test_logloss", last.testLoss());
        result.put("bytes_moved", last.bytesMoved());
        result.put("images_per_second", examples == 0 ? 0 : (double) examples / last.seconds());
    }

    /** Prints a line for each test. */
    private static final class Display implements JobDisplay {
        private final String name;
        private final PrintWriter err;
        private long shown = -1;

        Display(String name, PrintWriter err) {
            this.name = name;
            this.err = err;
        }

        @Override
        public void show(JobView.Status status, long nanos) {
            showEpochs(status.progress());
        }

        @Override
        public void showEpochs(Progress progress) {
            for (LogEntry entry : LogEntry.recentOf(progress)) {
                if (entry.examples() > shown) {
                    shown = entry.examples();
                    say(String.format(
                            Locale.ROOT,
                            "%s  step %,d  %.0f s  loss %.4f  test error %.4f%s  %,.0f MB moved",
                            name,
                            entry.steps(),
                            entry.seconds(),
                            entry.loss(),
                            entry.testError(),
                            entry.leader() < 0 ? "" : "  leader " + entry.leader(),
                            (double) entry.bytesMoved() / 1e6));
                }
            }
        }

        @Override
        public void say(String message) {
            err.println(message);
            err.flush();
        }
    }
}
