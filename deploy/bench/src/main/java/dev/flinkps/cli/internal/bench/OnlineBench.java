package dev.flinkps.cli.internal.bench;

import static dev.flinkps.ml.settings.InputSettings.DATA;

import dev.flinkps.cli.internal.files.ScratchDirectory;
import dev.flinkps.cli.internal.flink.FlinkCommand;
import dev.flinkps.cli.internal.generate.ClickLog;
import dev.flinkps.cli.internal.generate.PacedWriter;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.job.ArrivingRecords;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.model.Model;
import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.update.Updates;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "online",
        description = "Time records from when they are sent to Kafka until their updates are applied, and so readable.")
final class OnlineBench extends FlinkCommand {
    private static final int FEATURES = 100_000;
    private static final Duration WARM_UP = Duration.ofSeconds(20);

    /** Each record has one more key, the microsecond in which it was sent. That row gets its age in seconds. */
    private record Stopwatch(UpdateFunction optimizer) implements UpdateFunction {
        @Override
        public void update(StoredRow row) {
            if (row.key() > FEATURES) {
                row.setValue(0, (float) ((double) (nowMicros() - row.key()) / 1e6));
            } else {
                optimizer.update(row);
            }
        }

        @Override
        public int slots(int width) {
            return optimizer.slots(width);
        }
    }

    @Option(
            names = "--topic",
            required = true,
            paramLabel = "kafka://HOST:PORT/TOPIC",
            description = "A scratch topic, which is created if it is missing.")
    private String location = "";

    @Option(names = "--rate", paramLabel = "N", description = "Records a second (default: ${DEFAULT-VALUE}).")
    private int rate = 1000;

    @Option(names = "--time", paramLabel = "TIME", description = "To measure, after 20 s of warm-up (default: 60s).")
    private Duration time = Duration.ofSeconds(60);

    private static long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    @Override
    public Integer call() throws Exception {
        flink().check();
        Require.between("--rate", rate, 1, 100_000);
        Require.between("--time in seconds", time.toSeconds(), 1, 3600);
        KafkaTopic topic = KafkaTopic.parse(location);
        topic.createIfMissing();
        try (ScratchDirectory scratch = new ScratchDirectory()) {
            String model = scratch.path().resolve("model").toString();
            JobClient job = submit(scratch.path(), model);
            CompletableFuture<JobExecutionResult> result = job.getJobExecutionResult();
            long from = nowMicros() + WARM_UP.toMillis() * 1000;
            long to = from + time.toMillis() * 1000;
            ClickLog clicks = new ClickLog(FEATURES);
            SplittableRandom random = new SplittableRandom(1);
            try (PacedWriter writer = new PacedWriter(topic, rate)) {
                // Beyond the end, so that the last records are not helped along by the stop.
                while (nowMicros() < to + 2_000_000 && !result.isDone()) {
                    writer.send(() -> clicks.line(random) + " " + nowMicros() + ":1");
                }
            } finally {
                job.stopWithSavepoint(true, Locations.ofFile(scratch.path()), SavepointFormatType.NATIVE)
                        .exceptionally(ended -> "")
                        .join();
            }
            result.get();
            describe(Models.open(model), from, to);
        }
        return 0;
    }

    private JobClient submit(Path scratch, String model) throws Exception {
        StreamExecutionEnvironment env = flink().environment(
                        scratch,
                        new Configuration()
                                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(10))
                                .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, Locations.ofFile(scratch)),
                        flink().jarsFor(OnlineBench.class));
        Spec spec = Spec.EMPTY.with(DATA, location);
        flink().size(ParameterServer.on(new ArrivingRecords(spec)
                        .open(env, RecordFormat.libSvm(), spec, FeatureStream.Tables.NONE).stream()
                                .examples()))
                .linger(ArrivingRecords.linger(spec))
                .saveTo(model)
                .run(Learner.of(ModelKind.LOGISTIC)
                        .withUpdateFunction(new Stopwatch(Updates.ftrl(0.1, 1, 0, 0)))
                        .withScaling(false)
                        .plan()
                        .withBatchesGrowingTo(4000));
        return env.executeAsync("flink-ps bench online");
    }

    private void describe(Model model, long from, long to) throws IOException {
        List<Float> seconds = new ArrayList<>();
        model.forEachRow("weights", (key, values) -> {
            if (key >= from && key < to) {
                seconds.add(values[0]);
            }
        });
        Require.that(!seconds.isEmpty(), "The job learned none of the records in time.");
        Collections.sort(seconds);
        report.put("examples", seconds.size())
                .put("latency_p50_ms", 1e3 * seconds.get(seconds.size() / 2))
                .put("latency_p99_ms", 1e3 * seconds.get((int) (seconds.size() * 0.99)))
                .put("latency_max_ms", 1e3 * seconds.get(seconds.size() - 1))
                .print(terminal.out());
    }
}
