package dev.flinkps.cli.internal.bench;

import dev.flinkps.cli.internal.files.ScratchDirectory;
import dev.flinkps.cli.internal.flink.FlinkCommand;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.internal.given.Require;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "pause",
        description =
                "Change each row of a table that has FTRL's slots, take a snapshot, and report the longest time for which a worker got no answer. A cached row takes 40 bytes.")
final class PauseBench extends FlinkCommand {
    private static final Duration POLL = Duration.ofMillis(200);
    /** So many answers to each worker come before the snapshot, and as many after it. */
    private static final int ANSWERS = 100;

    @Option(names = "--rows", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    private long rows = 10_000_000;

    @Override
    public Integer call() throws Exception {
        flink().check();
        Require.that(flink().isEmbedded(), "bench pause runs embedded.");
        Require.between("--rows", rows, 1, 10_000_000_000L);
        try (ScratchDirectory scratch = new ScratchDirectory()) {
            measure(scratch.path());
        }
        report.print(terminal.out());
        return 0;
    }

    private void measure(Path scratch) throws Exception {
        StreamExecutionEnvironment env = flink().environment(
                        scratch,
                        new Configuration().set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, Locations.ofFile(scratch)),
                        flink().jarsFor(PauseBench.class));
        Training<Void> training = flink().size(ParameterServer.on(env)).run(new PauseLoad(rows).plan());
        JobClient job = env.executeAsync("flink-ps bench pause");
        Metrics before = awaitAnswers(training, job, Metrics.NONE);
        long start = System.nanoTime();
        // A client cannot ask for a checkpoint. The servers do the same for a savepoint in the native format.
        job.triggerSavepoint(Locations.ofFile(scratch), SavepointFormatType.NATIVE)
                .get();
        double seconds = (double) (System.nanoTime() - start) / 1e9;
        Metrics after = awaitAnswers(training, job, training.progress(job).get().metrics());
        report.put("rows", rows)
                .put("snapshot_seconds", seconds)
                .put("longest_pause_before_seconds", longestPause(before))
                .put("longest_pause_seconds", longestPause(after));
        CompletableFuture<JobExecutionResult> end = job.getJobExecutionResult();
        job.cancel().get();
        end.handle((result, cancelled) -> result).get();
    }

    private Metrics awaitAnswers(Training<Void> training, JobClient job, Metrics since) throws Exception {
        CompletableFuture<JobExecutionResult> failure = job.getJobExecutionResult();
        while (true) {
            try {
                failure.get(POLL.toMillis(), TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                Metrics now = training.progress(job)
                        .exceptionally(starting -> Progress.NONE)
                        .get()
                        .metrics();
                if (pauses().stream().allMatch(name -> now.count(name) >= since.count(name) + ANSWERS)) {
                    return now;
                }
            }
        }
    }

    private List<String> pauses() {
        return IntStream.range(0, flink().workers())
                .mapToObj(PauseLoad::pauseOf)
                .toList();
    }

    private double longestPause(Metrics metrics) {
        return pauses().stream().mapToDouble(metrics::sum).max().orElseThrow();
    }
}
