package dev.flinkps.cli.internal.bench;

import dev.flinkps.cli.internal.generate.ClickLog;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.data.Dataset;
import dev.flinkps.harness.Scenario;
import dev.flinkps.harness.Simulation;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ScoredBatch;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "scale",
        description =
                "Count the messages and bytes of a synchronous round of logistic regression on a large job, in the simulator.")
final class ScaleBench extends ReportingCommand {

    private static final long FEATURES = 100_000_000;

    @Option(names = "--workers", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    private int workers = 256;

    @Option(names = "--servers", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    private int servers = 64;

    @Option(names = "--batch-size", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    private int batchSize = 128;

    @Override
    public Integer call() throws IOException {
        Require.between("--workers", workers, 1, 1024);
        Require.between("--servers", servers, 1, 128);
        Require.between("--batch-size", batchSize, 1, 131_072 / workers);
        // The start and the end cost the same in both runs, so they differ by exactly one round.
        Simulation<ScoredBatch> one = run(1);
        Simulation<ScoredBatch> two = run(2);
        long messages = two.messages() - one.messages();
        long bytes = two.bytes() - one.bytes();
        report.put("messages_per_round", messages)
                .put("bytes_per_round", bytes)
                .put("bytes_per_message", bytes / messages)
                .print(terminal.out());
        return 0;
    }

    private Simulation<ScoredBatch> run(int rounds) {
        ClickLog clicks = new ClickLog(FEATURES);
        SplittableRandom random = new SplittableRandom(1);
        RecordFormat format = RecordFormat.libSvm();
        List<List<SparseExample>> parts = Stream.generate(() -> Stream.generate(
                                () -> format.parse(clicks.line(random)).orElseThrow())
                        .limit((long) rounds * batchSize)
                        .toList())
                .limit(workers)
                .toList();
        Simulation<ScoredBatch> run = Scenario.of(
                        Learner.of(ModelKind.LOGISTIC)
                                .withScaling(false)
                                .withDamping(0)
                                .plan()
                                .withBatchSize(batchSize),
                        Dataset.of(SparseExample.CODEC, parts))
                .withWorkers(workers)
                .withServers(servers)
                .start(0);
        run.run();
        return run;
    }
}
