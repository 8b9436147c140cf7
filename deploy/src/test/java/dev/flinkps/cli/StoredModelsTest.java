package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code train} has stored of the kinds that came after release 0.1. The figures are those that it printed then. */
class StoredModelsTest {
    private static final Path SAMPLES = Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.3");

    /** The schemas have names, numbered names, a list, a number and a time. That of {@code logistic} also has a cross. */
    @ParameterizedTest
    @CsvSource({
        "ffm, clicks.csv, 0.91221726 0.27373913 0.39396843 0.9137383",
        "deepfm, clicks.csv, 0.9415418 0.1795221 0.33821374 0.90567243",
        "dcn, clicks.csv, 0.9960237 0.075615495 0.20319003 0.9934716",
        "deepfm-regression, spend.csv, 116.18337 118.09101 124.91823 135.2129",
        "two-tower, views.csv, 0.9225145 0.7307671 0.6615949 0.9761763",
        "logistic, clicks.csv, 0.8434654 0.3169186 0.45690528 0.8593655"
    })
    void aModelScoresAsItDid(String kind, String table, String scores) {
        Path models = SAMPLES.resolve("models");
        Run run = Run.of("predict --model-dir", models.resolve(kind), "--data", models.resolve(table));

        assertThat(run.out().lines()).as(run.err()).hasSize(60);
        // The release added in another order, which may change a float's last digit.
        assertThat(run.out().lines().limit(4).map(Float::valueOf).toList())
                .zipSatisfy(
                        Stream.of(scores.split(" ", -1)).map(Float::valueOf).toList(),
                        (score, stored) -> assertThat(score).isCloseTo(stored, within(8 * Math.ulp(stored))));
    }

    /** Its schema has version 2, and says that every record of training had each column. */
    @Test
    void aModelWithUsualColumnsScoresAsItDidAndAsksForThem(@TempDir Path folder) throws IOException {
        Path model = SAMPLES.resolve("../0.4/usual-columns");
        Path whole = Files.writeString(folder.resolve("whole.csv"), "city,plan\nBern,gold\nOslo,free\n");
        assertThat(Run.of("predict --model-dir", model, "--data", whole).out().lines())
                .containsExactly("0.58913004", "0.41086993");
        Run.of("predict --model-dir", model, "--data", Files.writeString(folder.resolve("part.csv"), "city\nBern\n"))
                .isRefused("lacks the model's column \"plan\"");
    }

    /** Its schema has a list with weights, a flag, a code, a padded list and a count. */
    @Test
    void aModelWithSettledMeaningsScoresAsItDid() {
        Path sample = SAMPLES.resolve("../0.4/cell-meanings");
        assertThat(Run.of("predict --model-dir", sample.resolve("model"), "--data", sample.resolve("asked.jsonl"))
                        .out()
                        .lines())
                .containsExactly("0.9886425", "0.8226789", "0.17524159", "0.20824642", "0.4614612");
    }

    /** Of an async run on a watched folder, which is gone. */
    @Test
    void aStreamsTraceReplaysAsItDid() throws IOException {
        JsonNode result =
                Run.of("replay --json", SAMPLES.resolve("stream-trace/trace")).json();
        assertThat(result.get("examples").asInt()).isEqualTo(60);
        assertThat(result.get("rounds").asInt()).isEqualTo(15);
        assertThat(result.get("rows").asInt()).isEqualTo(23);
        assertThat(result.get("progressive_logloss").asDouble()).isCloseTo(0.7214055989, within(1e-6));
        assertThat(result.get("bits_compared").asBoolean()).isFalse();
    }
}
