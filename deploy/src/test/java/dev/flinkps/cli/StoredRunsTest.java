package dev.flinkps.cli;

import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What {@code train} of each release has stored for the table {@code clicks.csv}: the model and the savepoint of a watched
 * folder, with {@code --batch-size 4}, and the trace of {@code --model fm --rank 2}. The figures are those that it printed.
 */
class StoredRunsTest {
    private static final Path FORMATS = Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats");
    private static final Path TABLE = FORMATS.resolve("0.1/train/clicks.csv");

    @TempDir
    Path folder;

    private static Path stored(String release, String name) {
        return FORMATS.resolve(release).resolve("train").resolve(name);
    }

    @ParameterizedTest
    @CsvSource({
        "0.1, 0.7125154 0.25453097 0.6813585 0.10606842, 20, 0.33008170812029614, 0.0001",
        "0.2, 0.7562973 0.32838815 0.6316296 0.27798352, 17, 0.270277724668542, 0.05"
    })
    void aModelScoresAndATraceReplaysAsTheyDid(String release, String scores, int rows, double loss, double percent)
            throws IOException {
        assertThat(Run.of("predict --model-dir", stored(release, "model"), "--data", TABLE)
                        .out()
                        .lines())
                .startsWith(scores.split(" ", -1));
        Run replay = Run.of("replay --json", stored(release, "trace"), "--data", TABLE);
        JsonNode result = replay.json();
        assertThat(result.get("examples").asInt()).isEqualTo(200);
        assertThat(result.get("rounds").asInt()).isEqualTo(15);
        assertThat(result.get("rows").asInt()).isEqualTo(rows);
        assertThat(result.get("progressive_logloss").asDouble()).isCloseTo(loss, withinPercentage(percent));
        assertThat(result.get("bits_compared").asBoolean()).isFalse();
        assertThat(replay.err()).contains("version 0 of the model's arithmetic", "--model-dir");
    }

    @Test
    void aReleasesTraceRefusesFewerExamplesAndTheModelOfAnotherRun() throws IOException {
        Path shorter = Files.write(
                folder.resolve("short.csv"), Files.readAllLines(TABLE).subList(0, 39));
        Run.of("replay", stored("0.2", "trace"), "--data", shorter).isRefused("The input differs");
        Run.of("replay", stored("0.2", "trace"), "--data", TABLE, "--model-dir", stored("0.2", "model"))
                .isRefused("number of examples is 200, but the saved model's is 40");
    }

    /** The folder now starts with rows from which other kinds would be settled. They have no label, or do not fit a schema, and so add no rows. */
    @ParameterizedTest
    @ValueSource(strings = {"0.1", "0.2"})
    void aSavepointAndAWarmStartGoOnWithTheirEncoding(String release) throws IOException {
        Path in = Files.createDirectory(folder.resolve("in"));
        Files.writeString(in.resolve("a.csv"), "label,ad,day,genres,price\n" + ",a,b,c,d\n".repeat(40));
        Files.copy(TABLE, in.resolve("b.csv"));
        Model before = Model.open(stored(release, "model"));
        for (int records = 0, runs = 0; records < 120; runs++) {
            assertThat(runs).isLessThan(20);
            JsonNode result = Run.of(
                            "train --json --watch --resume --stop-after 1s --data", in,
                            "--from-savepoint", stored(release, "savepoint"),
                            "--checkpoint-dir", folder.resolve("checkpoints"),
                            "--output", folder.resolve("restored"))
                    .json();
            records =
                    result.get("examples").asInt() + result.get("dead_letters").asInt();
        }
        Run.of(
                        "train --json --data",
                        TABLE,
                        "--warm-start",
                        stored(release, "model"),
                        "--output",
                        folder.resolve("warm"))
                .json();
        for (String name : new String[] {"restored", "warm"}) {
            Model after = Model.open(folder.resolve(name));
            assertThat(after.rows("weights")).as(name).isEqualTo(before.rows("weights"));
            assertThat(Spec.ofModel(after.properties()).find(SCHEMA).orElse(null))
                    .as(name)
                    .isEqualTo(before.properties().get("--schema"));
        }
    }
}
