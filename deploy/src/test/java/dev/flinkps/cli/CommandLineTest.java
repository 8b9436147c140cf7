package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    @TempDir
    Path folder;

    private Path data;
    private Path model;

    @BeforeEach
    void generate() throws IOException {
        data = folder.resolve("my clicks #1 %20.svm");
        model = folder.resolve("my model %41");
        assertThat(Run.of("generate --rows 3000 --features 500 --json --output", data)
                        .json()
                        .get("examples")
                        .asInt())
                .isEqualTo(3000);
    }

    private Run train(Object... options) {
        return Run.of(Stream.concat(Stream.of("train --json --output", model, "--data", data), Arrays.stream(options))
                .toArray());
    }

    @Test
    void generateIsSeededAndHeavyTailed() throws IOException {
        Path other = folder.resolve("other");
        Run.of("generate --rows 3000 --features 500 --output", other);
        assertThat(other).hasSameBinaryContentAs(data);
        Run.of("generate --output", other).isRefused("--overwrite");
        Run.of("generate --rows 3000 --features 500 --seed 2 --overwrite --output", other);
        List<String> lines = Files.readAllLines(other);
        assertThat(lines).isNotEqualTo(Files.readAllLines(data)).allMatch(line -> line.matches("-?1( [0-9]+:1){39}"));
        assertThat(lines.stream().filter(line -> line.contains(" 1:1")).count())
                .isGreaterThan(5
                        * lines.stream().filter(line -> line.contains(" 12:1")).count());
    }

    @Test
    void oneStepOfSgdGivesTheWeightsAndPredictionsWorkedOutOnPaper() throws IOException {
        Files.writeString(data, "1 5:2\n0 9:1\n0 9:1\n");
        String sha256 = train("--optimizer sgd --lr 1").sha256();
        assertThat(Run.of("inspect --dump", model).out().lines())
                .containsExactly("bias\t0\t-0.5", "weights\t5\t1.0", "weights\t9\t-1.0");
        assertThat(Run.of("inspect --json", model).sha256()).isEqualTo(sha256);
        Files.writeString(data, "5:0.5 77:1\n3 9:1\n");
        assertThat(Run.of("predict --model-dir", model, "--data", data).out().lines())
                .containsExactly("0.5", "0.18242553");
        Files.writeString(data, "5:1\n9:\n");
        Run.of("predict --model-dir", model, "--data", data).isRefused(":2: ");
    }

    @Test
    void aFileAsWindowsSavesItGivesTheSameModel() throws IOException {
        String clean = train().sha256();
        Files.writeString(
                data,
                "\ufeff# clicks\r\n"
                        + Files.readString(data).replace("\n", " \r\n\r\n").replace(":1 ", ":1.0\t"),
                StandardCharsets.UTF_16LE);
        train().isRefused("--overwrite");
        assertThat(train("--overwrite").sha256()).isEqualTo(clean);
    }

    @Test
    void aBadLineFailsWithItsPlaceOrIsCounted() throws IOException {
        Files.writeString(data, "1 7:\n", StandardOpenOption.APPEND);
        train("--checkpoint-interval 200ms").isRefused(data + ":3001: \"7:\" has no value");
        assertThat(model).doesNotExist();
        JsonNode result = train("--on-bad-line skip --epochs 2").json();
        assertThat(result.get("bad_lines").asInt()).isEqualTo(1);
        assertThat(result.get("examples").asInt()).isEqualTo(6000);
    }

    @Test
    void aWarmStartContinuesToTheSameBits() throws IOException {
        String two = train("--epochs 2 --no-shuffle").sha256();
        train("--overwrite --servers 3").sha256();
        assertThat(train("--overwrite --warm-start", model).sha256()).isEqualTo(two);
    }

    @Test
    void resumingStartsAfreshRefusesAnotherJobAndKnowsWhenItIsDone() throws IOException {
        Path checkpoints = folder.resolve("check points %20");
        Run first = train("--resume --checkpoint-dir", checkpoints);
        assertThat(first.err()).contains("starting afresh");
        assertThat(first.json().get("resumed_from_examples").asInt()).isZero();
        assertThat(train("--resume --checkpoint-dir", checkpoints).sha256()).isEqualTo(first.sha256());
        train("--optimizer adam --resume --checkpoint-dir", checkpoints)
                .isRefused("--optimizer was ftrl, and is now adam");
        train("--resume --checkpoint-dir", Files.move(checkpoints, folder.resolve("moved")))
                .isRefused("--checkpoint-dir was");
        Files.move(folder.resolve("moved"), checkpoints);
        Files.writeString(data, "1 7:1\n", StandardOpenOption.APPEND);
        train("--resume --checkpoint-dir", checkpoints).isRefused("--data was");
    }

    @Test
    void aRecordedRunReplaysAndNamesWhatDiffers() throws IOException {
        Path trace = folder.resolve("trace");
        String sha256 = train("--workers 3 --consistency async --batch-size 128 --optimizer sgd --record", trace)
                .sha256();
        assertThat(Run.of("replay --json", trace).sha256()).isEqualTo(sha256);
        assertThat(Run.of("replay --key bias:0", trace).out().lines().filter(line -> line.startsWith("bias:0")))
                .hasSize(24);
        List<String> lines = new ArrayList<>(Files.readAllLines(data));
        lines.set(1000, "1 3:1");
        Run.of("replay", trace, "--data", Files.write(folder.resolve("changed"), lines))
                .isRefused("round 2: the push of worker 1, examples 257 to 384");
        Run.of("replay", data).isRefused("not a flink-ps trace");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--epochs 0|--epochs",
                "--workers 0|--workers",
                "--servers 999|--servers",
                "--lr -1|--lr",
                "--lr NaN|--lr",
                "--batch-size 0|--batch-size",
                "--consistency ssp|ssp:K",
                "--optimizer nope|--optimizer",
                "--model nope|--model",
                "--cache-memory lots|--cache-memory",
                "--checkpoint-interval soon|--checkpoint-interval",
                "--resume|--checkpoint-dir",
                "--test nowhere|nowhere: no such file",
                "--warm-start nowhere|is not a model",
                "--nope|--nope",
                "--optimizer sgd --lr 1e38|not finite"
            })
    void badUsageIsNamedAndWritesNoModel(String options, String cause) {
        train(options).isRefused(cause);
        assertThat(model).doesNotExist();
    }

    @Test
    void evenOverwriteLeavesOtherFilesAlone() throws IOException {
        long size = Files.size(data);
        train("--overwrite --record", data).isRefused("not a flink-ps trace");
        assertThat(data).hasSize(size);
        Path manifest = Files.writeString(Files.createDirectory(model).resolve("manifest.json"), "{}");
        train("--overwrite").isRefused("not the manifest of a flink-ps model");
        assertThat(manifest).hasContent("{}");
    }

    @Test
    void anOutputThatIsAFileIsRefused() {
        Run.of("train --data", data, "--output", data).isRefused("is not a directory");
    }

    @Test
    void aThousandSeedsPassInTheSimulator() throws IOException {
        JsonNode result = Run.of("simulate --json --seeds 1000").json();
        assertThat(result.get("failures").asInt()).isZero();
        assertThat(result.get("crashes").asInt()).isGreaterThan(1000);
    }
}
