package dev.flinkps.cli;

import static dev.flinkps.ml.learn.ModelSettings.LR;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.ServerSettings.WORKERS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.job.Notes;
import dev.flinkps.ml.internal.job.Recipe;
import dev.flinkps.ml.internal.settling.FirstExamples;
import dev.flinkps.ml.internal.settling.Origin;
import dev.flinkps.ml.internal.settling.Settled;
import dev.flinkps.ml.internal.settling.Settling;
import dev.flinkps.ml.internal.settling.TrainingData;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.ml.settings.SpecFile;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.TrainingPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What train decides when it is not told, and what it then saves. */
class LearningDefaultsTest {
    private static final RecordFormat FORMAT = RecordFormat.libSvm().withLabels(Labels.BINARY);

    @TempDir
    Path folder;

    private final List<String> said = new ArrayList<>();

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

    private Settled settle(String yaml, Path data, Optional<Map<String, String>> checkpoint) throws Exception {
        Spec given = SpecFile.parse(yaml).with(DATA, data.toString()).withDefault(WORKERS, 2);
        return Recipe.settle(given, null, checkpoint, new Notes(said::add, said::add))
                .settled();
    }

    private static TrainingPlan<SparseExample, ScoredBatch> planOf(Settled settled) {
        return settled.plan(Learner.of(settled.spec()));
    }

    private static double rateOfAStream(List<SparseExample> sample) throws IOException {
        return Settling.settle(Spec.EMPTY, FORMAT, TrainingData.ofStream(sample), 2, Origin.NOTHING, note -> {})
                .spec()
                .get(LR);
    }

    private JsonNode train(String options, Path data, String model) throws IOException {
        return Run.of("train --json " + options, "--data", data, "--output", folder.resolve(model))
                .json();
    }

    @Test
    void theRateIsTriedPrintedAndStoredUnlessItIsGiven() throws Exception {
        Path data = log(6000, 2, 500);
        assertThat(settle("lr: 0.3", data, Optional.empty()).spec().get(LR)).isEqualTo(0.3);
        assertThat(said).isEmpty();
        double rate = settle("", data, Optional.empty()).spec().get(LR);
        assertThat(rate).isIn(0.8, 1.6, 3.2);
        assertThat(said).singleElement().asString().contains("first 6,000 examples, and chose `lr` " + rate);
    }

    @Test
    void aStreamTriesRatesOnItsSampleIfItHasOne() throws IOException {
        assertThat(rateOfAStream(FirstExamples.of(
                                ExampleFiles.at(log(6000, 2, 500).toString(), FORMAT), true)
                        .all()))
                .isIn(0.8, 1.6, 3.2);
        assertThat(rateOfAStream(List.of())).isEqualTo(0.1);
    }

    @Test
    void sixteenWorkersShareTheRoundsOfTwo() throws Exception {
        TrainingPlan<SparseExample, ScoredBatch> plan =
                planOf(settle("{lr: 0.1, workers: 16}", log(50_001, 1, 10), Optional.empty()));
        assertThat(List.of(plan.batchSize(0), plan.batchSize(32), plan.batchSize(1000)))
                .containsExactly(16, 32, 4096);
    }

    @Test
    void aCheckpointWithoutPropertiesGetsTheDecisionsOfTheFirstRelease() throws Exception {
        Spec spec = settle("model: fm", log(1000, 2, 50), Optional.of(Map.of())).spec();
        assertThat(spec.texts())
                .containsAllEntriesOf(SpecFile.parse(
                                "{optimizer: ftrl, lr: 0.1, rank: 16, seed: 0, epochs: 5, shuffle: true, damping: 0, split: records}")
                        .texts())
                .doesNotContainKeys("hold-out", "patience", "factor-lr");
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
    void l1SavesNoRowsOfZerosUnlessAsked() throws Exception {
        Path data = log(2000, 20, 2);
        Path trace = folder.resolve("trace");
        JsonNode sparse = train("--l1 60 --record " + trace, data, "sparse");
        assertThat(Models.open(folder.resolve("sparse").toString()).rows("weights"))
                .isEqualTo(2);
        assertThat(Run.of("replay --json", trace).json().get("model_sha256")).isEqualTo(sparse.get("model_sha256"));
        assertThat(planOf(settle("{l1: 60, keep-zeros: true}", data, Optional.empty()))
                        .tables())
                .allMatch(ParameterTable::savesZeroRows);
    }
}
