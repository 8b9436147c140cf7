package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordedFolderTest {
    @TempDir
    Path folder;

    /** Each run drains after a second, wherever that is, so it is resumed until it has read everything. */
    private Run watchUntil(int examples, String options) throws IOException {
        for (int runs = 0; ; runs++) {
            assertThat(runs).isLessThan(20);
            Run run = Run.of(
                    "train --json --watch --resume --stop-after 1s --consistency async " + options,
                    "--data",
                    folder.resolve("in"),
                    "--output",
                    folder.resolve("model"),
                    "--checkpoint-dir",
                    folder.resolve("checkpoints"),
                    "--record",
                    folder.resolve("trace"));
            if (run.json().get("examples").asInt() >= examples) {
                return run;
            }
        }
    }

    @Test
    void aWatchedFolderReplaysWithoutItsFilesAndARowNamesItsExamples() throws IOException {
        Path in = Files.createDirectory(folder.resolve("in"));
        Path first = Files.writeString(in.resolve("a.svm"), "1 1:1 2:1\n0 2:1 3:1\n".repeat(100) + "1 17:1\n");
        watchUntil(201, "--batch-size 8 --admit-after 2");
        Path second = Files.writeString(in.resolve("b.svm"), "0 3:1\n1 17:1\n" + "1 1:1\n".repeat(50));
        JsonNode trained = watchUntil(253, "--batch-size 8 --admit-after 2").json();
        for (Path path : List.of(first, second, in)) {
            Files.delete(path);
        }

        JsonNode replayed =
                Run.of("replay --json --key 17", folder.resolve("trace")).json();

        assertThat(replayed.get("model_sha256")).isEqualTo(trained.get("model_sha256"));
        assertThat(replayed.get("examples").asInt()).isEqualTo(253);
        List<String> ids = new ArrayList<>();
        replayed.get("updates").forEach(update -> update.get("ids").forEach(id -> ids.add(id.asText())));
        assertThat(ids).as("the first sighting was not admitted").containsExactly("b.svm:2");
        assertThat(Run.of("replay --key 17", folder.resolve("trace")).out()).contains("  ids b.svm:2");
        Run.of("replay", folder.resolve("trace"), "--data", in).isRefused("Leave out --data");
    }

    @Test
    void trainWarnsOfATraceThatReachedItsLimit() throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve("in")).resolve("a.svm"), "1 1:1\n0 2:1\n".repeat(1500));

        assertThat(watchUntil(3000, "--record-limit 64k").err()).contains("has reached --record-limit");
        Run.of("replay", folder.resolve("trace")).isRefused("reached its size limit");
    }
}
