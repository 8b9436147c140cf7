package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stream's net gained the column slot and lost colour, and then forgot the user u3. Another learned two towers, and published them in 16 bits. */
class StoredChangesTest {
    private static final Path GROWN =
            Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.4/grown");
    private static final Path ITEMS = GROWN.resolveSibling("items");

    @TempDir
    Path folder;

    private static void scoresAsItDid(Path model) {
        assertThat(Run.of("predict --model-dir", model, "--data", GROWN.resolve("asked.csv"))
                        .out()
                        .lines())
                .containsExactly("0.86345726", "0.33236018", "0.3669952", "0.3669952");
    }

    private static List<String> itemsIn(Path model) {
        return Run.of("recommend --user u1 --top 2 --model-dir", model)
                .out()
                .lines()
                .toList();
    }

    private Path restored(Path sample) throws IOException {
        Run.of(
                        "train --json --stop-after 1s --workers 2 --servers 2 --config",
                        sample.resolve("job.yaml"),
                        "--data",
                        Files.createDirectory(folder.resolve("in")),
                        "--from-savepoint",
                        sample.resolve("savepoint"),
                        "--output",
                        folder.resolve("model"),
                        "--publish",
                        folder.resolve("versions"))
                .json();
        return folder.resolve("model");
    }

    @Test
    void theGrownNetScoresAsItDid() {
        scoresAsItDid(GROWN.resolve("model"));
    }

    @Test
    void itsSavepointIsFromBeforeTheUserWasForgottenAndGivesTheSameModel() throws IOException {
        FileUtils.copyDirectory(
                GROWN.resolve("model/forgotten").toFile(),
                folder.resolve("model/forgotten").toFile());
        scoresAsItDid(restored(GROWN));
    }

    @Test
    void theTowersKnowTheirItemsInTheModelInAVersionAndAfterARestore() throws IOException {
        assertThat(itemsIn(ITEMS.resolve("model")))
                .containsExactly("u1\tfilm 1\t0.5944078", "u1\tfilm 5\t0.5923856")
                .isEqualTo(itemsIn(restored(ITEMS)));
        assertThat(itemsIn(ITEMS.resolve("versions")))
                .containsExactly("u1\tfilm 1\t0.5944748", "u1\tfilm 5\t0.59194666");
    }
}
