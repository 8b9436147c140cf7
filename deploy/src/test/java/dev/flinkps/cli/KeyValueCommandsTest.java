package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyValueCommandsTest {
    @TempDir
    Path folder;

    /** OpenNE reports 0.713 for DeepWalk. */
    @Test
    void embeddingsOfCoraTellItsClassesApart() throws IOException {
        JsonNode result = Run.of(
                        "embed --json --edges",
                        SharedData.file("cora/cora_edgelist.txt"),
                        "--labels",
                        SharedData.file("cora/cora_labels.txt"),
                        "--output",
                        folder.resolve("model"))
                .json();
        assertThat(result.get("rows").asInt()).isEqualTo(2708);
        assertThat(result.get("test_accuracy").asDouble()).isGreaterThanOrEqualTo(0.72);
    }

    private Run embed(String edges, String options) throws IOException {
        return Run.of(
                "embed --json --overwrite --walks 2 --dimensions 4 " + options,
                "--edges",
                Files.writeString(folder.resolve("edges"), edges),
                "--output",
                folder.resolve("model"));
    }

    @Test
    void anEdgeListFromASpreadsheetGivesTheSameModel() throws IOException {
        assertThat(embed("\ufeffSource;Target;Weight\r\n\"é\";2.0;1,5\r\n;;\r\n2;3;1\r\n3;é;1", "--servers 3")
                        .sha256())
                .isEqualTo(embed("é 2\n2 3\n3 é\n", "--servers 1").sha256());
    }

    @Test
    void badGraphsAreRefused() throws IOException {
        embed("1 2\n3\n", "--seed 1").isRefused("edges:2: \"3\" does not start with two names");
        embed("source,target\n", "--seed 1").isRefused("holds no edges");
        embed("1 2\n", "--labels " + Files.writeString(folder.resolve("labels"), "7 a\n8 b\n"))
                .isRefused("No node of");
        embed("1 2\n", "--labels " + Files.writeString(folder.resolve("labels"), "1 a\n1 b\n"))
                .isRefused("node 1 two classes");
        assertThat(folder.resolve("model")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " --hashed"})
    void theBenchmarkReportsEveryCase(String keys) throws IOException {
        JsonNode result = Run.of("bench kv --json --keys 1000 --batch-sizes 1,50 --widths 2 --time 20ms" + keys)
                .json();
        assertThat(result.get("cases").findValuesAsText("operation"))
                .containsExactly("pull", "push", "cycle", "pull", "push", "cycle", "barrier");
        assertThat(result.get("cases"))
                .allSatisfy(line -> assertThat(line.get("p50_ms").asDouble())
                        .isPositive()
                        .isLessThanOrEqualTo(line.get("p99_ms").asDouble()));
        assertThat(result.get("keys_per_second"))
                .isEqualTo(result.get("cases").get(2).get("keys_per_second"));
    }

    @Test
    void aTableTenTimesItsCacheIsRestoredAndSavedWhole() throws IOException {
        JsonNode result = Run.of("bench large --json --rows 50000 --cache-memory 100000 --cycles 1 --exponents 1.2")
                .json();
        assertThat(result.get("rows").asInt()).isEqualTo(50_000);
    }

    @Test
    void thePauseOfASnapshotIsMeasured() throws IOException {
        JsonNode result = Run.jsonOf("bench pause --rows 20000");
        assertThat(result.get("rows").asInt()).isEqualTo(20_000);
        assertThat(result.get("longest_pause_before_seconds").asDouble())
                .isPositive()
                .isLessThanOrEqualTo(result.get("longest_pause_seconds").asDouble());
    }

    @Test
    void aRoundIsOneMessageEachWayBetweenAWorkerAndAServer() throws IOException {
        assertThat(Run.of("bench scale --json --workers 6 --servers 20 --batch-size 4")
                        .json()
                        .get("messages_per_round")
                        .asInt())
                .isEqualTo(2 * 6 * 20);
    }
}
