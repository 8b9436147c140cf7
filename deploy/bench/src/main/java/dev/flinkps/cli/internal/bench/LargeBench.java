package dev.flinkps.cli.internal.bench;

import dev.flinkps.cli.internal.files.ScratchDirectory;
import dev.flinkps.cli.internal.flink.FlinkCommand;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.internal.given.Require;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "large",
        description =
                "Fill a table that has FTRL's slots, time pulls and pushes of heavy-tailed keys, stop with a savepoint, restore it, and save the model. A cached row takes 40 bytes.")
final class LargeBench extends FlinkCommand {
    private static final Duration POLL = Duration.ofMillis(500);

    @Option(names = "--rows", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    private long rows = 50_000_000;

    @Option(
            names = "--exponents",
            split = ",",
            defaultValue = "1.2,1",
            paramLabel = "X",
            description = "The chance of the k-th key falls as k^-X (default: ${DEFAULT-VALUE}).")
    private List<Double> exponents = List.of();

    @Option(
            names = "--cycles",
            paramLabel = "N",
            description =
                    "Batches of 100,000 keys that each worker times, after as many to warm up (default: ${DEFAULT-VALUE}).")
    private int cycles = 100;

    @Override
    public Integer call() throws Exception {
        flink().check();
        Require.that(flink().isEmbedded(), "bench large runs embedded.");
        Require.between("--rows", rows, 2, 10_000_000_000L);
        Require.between("--cycles", cycles, 1, 1000);
        Require.that(
                exponents.stream().allMatch(exponent -> exponent >= 0 && exponent <= 3)
                        && Set.copyOf(exponents).size() == exponents.size(),
                "--exponents must differ, and be from 0 to 3.");
        try (ScratchDirectory scratch = new ScratchDirectory()) {
            String savepoint = measure(scratch.path());
            long start = System.nanoTime();
            String model = scratch.path().resolve("model").toString();
            StreamExecutionEnvironment env = flink().environment(
                            scratch.path(),
                            new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint),
                            flink().jarsFor(LargeBench.class));
            flink().size(ParameterServer.on(env))
                    .saveTo(model)
                    .run(new LargeLoad(rows, exponents, cycles, true).plan());
            env.execute("flink-ps bench large, restored");
            report.put("restore_and_save_seconds", (System.nanoTime() - start) / 1e9)
                    .put("rows", Models.open(model).rows("rows"))
                    .print(terminal.out());
        }
        return 0;
    }

    private String measure(Path scratch) throws Exception {
        StreamExecutionEnvironment env = flink().environment(
                        scratch,
                        new Configuration().set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, Locations.ofFile(scratch)),
                        flink().jarsFor(LargeBench.class));
        Training<Void> training =
                flink().size(ParameterServer.on(env)).run(new LargeLoad(rows, exponents, cycles, false).plan());
        JobClient job = env.executeAsync("flink-ps bench large");
        CompletableFuture<JobExecutionResult> failure = job.getJobExecutionResult();
        Metrics metrics = Metrics.NONE;
        while (metrics.count(LargeLoad.IDLE) < flink().workers()) {
            try {
                failure.get(POLL.toMillis(), TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                metrics = training.progress(job)
                        .exceptionally(starting -> Progress.NONE)
                        .get()
                        .metrics();
            }
        }
        for (double exponent : exponents) {
            report.put(LargeLoad.rateOf(exponent), Math.round(metrics.sum(LargeLoad.rateOf(exponent))));
        }
        return job.stopWithSavepoint(false, Locations.ofFile(scratch), SavepointFormatType.NATIVE)
                .get();
    }
}
