package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The shared cases of files that were once misread, and stored models of both syntaxes. */
class FileCasesTest {
    @TempDir
    Path folder;

    private static Path file(String name) {
        return SharedData.file("../cases/" + name).normalize();
    }

    private Run train(String name) {
        return Run.of("train --overwrite --json --data", file(name), "--output", folder.resolve("model"));
    }

    private static List<String> predict(Path model, Path data) {
        Run run = Run.of("predict --model-dir", model, "--data", data);
        assertThat(run.code()).as(run.err()).isZero();
        assertThat(run.err()).doesNotContain("lacks");
        return run.out().lines().toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.3/first-syntax", "0.4/second-syntax"})
    void aStoredModelKeepsItsSyntax(String name) throws IOException {
        Path root = Path.of(System.getProperty("flinkps.root"));
        Path sample = root.resolve("examples/src/test/formats/" + name);

        assertThat(predict(sample, root.resolve("flink-ml-ops/jobs/src/test/resources/parquet/shapes.parquet")))
                .isEqualTo(Files.readAllLines(sample.resolve("scores.txt")));
    }

    @Test
    void aDeltaTableAndChangeEventsAreRefusedWithWhatToDo() {
        train("delta-removed-files/dev.d").isRefused("holds a Delta Lake table");
        Run events = train("json-label-not-found/dev.jsonl");
        events.isRefused("after.label");
        assertThat(events.err()).contains("--label").doesNotContain("skip");
    }

    @Test
    void theOrderOfKeysAndValuesDoesNotMatter() throws IOException {
        train("key-value-array/dev.train.jsonl").json();
        List<String> scores = predict(folder.resolve("model"), file("key-value-array/dev.jsonl"));

        assertThat(scores).hasSize(2).containsOnly(scores.get(0));
        assertThat(Double.parseDouble(scores.get(0))).isGreaterThan(0.9);
    }

    @Test
    void unmarkedStringsAreText() throws IOException {
        train("parquet-plain-strings/dev.parquet").json();

        assertThat(predict(folder.resolve("model"), file("parquet-plain-strings/dev.csv")))
                .doesNotHaveDuplicates()
                .isEqualTo(predict(folder.resolve("model"), file("parquet-plain-strings/dev.parquet"))
                        .subList(0, 2));
    }

    @Test
    void sparkVectorsAreLearnedAsLibSvmIs() throws IOException {
        assertThat(train("spark-vector/dev.parquet")
                        .json()
                        .get("progressive_logloss")
                        .asDouble())
                .isCloseTo(
                        train("spark-vector/dev.libsvm")
                                .json()
                                .get("progressive_logloss")
                                .asDouble(),
                        within(0.02));
    }

    @ParameterizedTest
    @ValueSource(strings = {"dev.txt", "dev.inter"})
    void aHeaderShowsATable(String name) throws IOException {
        Path file = file("table-with-other-extension/" + name);

        assertThat(train("table-with-other-extension/" + name)
                        .json()
                        .get("examples")
                        .asInt())
                .isEqualTo(Files.readAllLines(file).size() - 1);
    }
}
