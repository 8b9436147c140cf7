package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.cli.internal.replay.ReplayCommand;
import dev.flinkps.cli.internal.terminal.Conventions;
import dev.flinkps.cli.internal.train.FirstExamples;
import dev.flinkps.cli.internal.train.LearningOptions;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** What train decides when it is not told, and what it then saves. */
class LearningDefaultsTest {
    private static final RecordFormat FORMAT = RecordFormat.libSvm().withLabels(Labels.BINARY);

    @TempDir
    Path folder;

    private final StringWriter err = new StringWriter();

    /** The first of the columns decides the label nine times in ten, and the others are noise. */
    private Path log(int rows, int columns, int ids) throws IOException {
        Random random = new Random(1);
        return Files.write(
                folder.resolve("log"),
                Stream.generate(() -> random.ints(columns, 0, ids).toArray())
                        .limit(rows)
                        .map(drawn -> (drawn[0] + (random.nextInt(10) == 0 ? 1 : 0)) % 2
                                + IntStream.range(0, columns)
                                        .mapToObj(c -> " " + (c * ids + drawn[c]) + ":1")
                                        .collect(Collectors.joining()))
                        .toList());
    }

    private LearningOptions parsed(String... options) {
        ReplayCommand.Recorded run = new ReplayCommand.Recorded();
        Conventions.applyTo(new CommandLine(run))
                .setErr(new PrintWriter(err, true))
                .parseArgs(Stream.concat(Stream.of("--data=log"), Stream.of(options))
                        .toArray(String[]::new));
        return run.learning;
    }

    private static Map<String, String> resolve(LearningOptions options, Path data, int workers) throws IOException {
        options.resolve(ExampleFiles.at(data.toString(), FORMAT), FORMAT, workers, null);
        return options.asOptions();
    }

    private JsonNode train(String options, Path data, String model) throws IOException {
        return Run.of("train --json " + options, "--data", data, "--output", folder.resolve(model))
                .json();
    }

    @Test
    void theRateIsTriedPrintedAndStoredUnlessItIsGiven() throws IOException {
        Path data = log(6000, 2, 500);
        assertThat(resolve(parsed("--lr=0.3"), data, 2)).containsEntry("--lr", "0.3");
        assertThat(err.toString()).isEmpty();
        String rate = resolve(parsed(), data, 2).get("--lr");
        assertThat(rate).isIn("0.8", "1.6", "3.2");
        assertThat(err.toString()).contains("first 6,000 examples, and chose --lr " + rate);
    }

    @Test
    void aStreamTriesRatesOnItsSampleIfItHasOne() throws IOException {
        List<SparseExample> sample = FirstExamples.of(
                        ExampleFiles.at(log(6000, 2, 500).toString(), FORMAT), true)
                .all();
        LearningOptions sampled = parsed();
        sampled.resolve(null, FORMAT, 2, null, Map.of(), sample);
        assertThat(sampled.asOptions().get("--lr")).isIn("0.8", "1.6", "3.2");
        LearningOptions blind = parsed();
        blind.resolve(null, FORMAT, 2, null, Map.of(), List.of());
        assertThat(blind.asOptions()).containsEntry("--lr", "0.1");
    }

    @Test
    void sixteenWorkersShareTheRoundsOfTwo() throws IOException {
        LearningOptions options = parsed("--lr=0.1");
        resolve(options, log(50_001, 1, 10), 16);
        TrainingPlan<SparseExample, ScoredBatch> plan = options.plan(FORMAT, false);
        assertThat(List.of(plan.batchSize(0), plan.batchSize(32), plan.batchSize(1000)))
                .containsExactly(16, 32, 4096);
    }

    @Test
    void theReleasesRulesGiveTheReleasesOptions() throws IOException {
        LearningOptions options = parsed("--model=fm");
        options.keepReleaseRules();
        assertThat(resolve(options, log(1000, 2, 50), 2))
                .isEqualTo(Map.of(
                        "--model",
                        "fm",
                        "--optimizer",
                        "ftrl",
                        "--lr",
                        "0.1",
                        "--rank",
                        "16",
                        "--seed",
                        "0",
                        "--epochs",
                        "5",
                        "--shuffle",
                        "true",
                        "--consistency",
                        "bsp",
                        "--strategy",
                        "ps"));
    }

    @Test
    void fmHoldsOutSavesItsBestEpochWithItsSlotsAndReplays() throws IOException {
        Path data = log(1300, 8, 40);
        Path trace = folder.resolve("trace");
        JsonNode kept = train("--model fm --lr 0.3 --record " + trace, data, "kept");
        int best = kept.get("best_epoch").asInt();
        assertThat(kept.get("epochs").asInt()).isEqualTo(best + 5);
        assertThat(kept.get("examples").asInt())
                .isEqualTo((best + 5)
                        * FirstExamples.of(
                                        ExampleFiles.at(data.toString(), FORMAT).withoutEvery(10), true)
                                .all()
                                .size());
        for (JsonNode other : List.of(
                Run.of("inspect --json", folder.resolve("kept")).json(),
                Run.of("replay --json", trace).json())) {
            assertThat(other.get("examples")).isEqualTo(kept.get("examples"));
            assertThat(other.get("model_sha256")).isEqualTo(kept.get("model_sha256"));
        }

        String fixed = "--model fm --lr 0.3 --hold-out 10 --shuffle --epochs ";
        assertThat(train(fixed + best, data, "fixed").get("validation_logloss"))
                .isEqualTo(kept.get("validation_logloss"));
        assertThat(train(fixed + "1 --patience 1 --warm-start " + folder.resolve("kept"), data, "a")
                        .get("model_sha256"))
                .isEqualTo(train(fixed + "1 --warm-start " + folder.resolve("fixed"), data, "b")
                        .get("model_sha256"));
    }

    @Test
    void l1SavesNoRowsOfZerosUnlessAsked() throws IOException {
        Path data = log(2000, 20, 2);
        Path trace = folder.resolve("trace");
        JsonNode sparse = train("--l1 60 --record " + trace, data, "sparse");
        assertThat(Models.open(folder.resolve("sparse").toString()).rows("weights"))
                .isEqualTo(2);
        assertThat(Run.of("replay --json", trace).json().get("model_sha256")).isEqualTo(sparse.get("model_sha256"));
        LearningOptions keeping = parsed("--l1=60", "--keep-zeros");
        resolve(keeping, data, 2);
        assertThat(keeping.plan(FORMAT, false).tables()).allMatch(ParameterTable::savesZeroRows);
    }
}
