package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stream joined 400 impressions with their clicks, under a rate, a count by two columns and a history. */
class StoredFeaturesTest {
    private static final Path STORED =
            Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.4/features");

    private static void scoresAsItDid(Path model) {
        assertThat(Run.of("predict --model-dir", model, "--data", STORED.resolve("asked.csv"))
                        .out()
                        .lines())
                .containsExactly("0.7064129", "0.11390388", "0.48138854");
    }

    @Test
    void theModelLooksUpItsFeaturesAndScoresAsItDid() {
        scoresAsItDid(STORED.resolve("model"));
    }

    @Test
    void theSavepointGivesTheSameModelAndFeaturesWithOtherWorkers(@TempDir Path folder) throws IOException {
        Run.of(
                        "train --json --stop-after 1s --workers 2 --servers 2 --config",
                        STORED.resolve("job.yaml"),
                        "--data",
                        Files.createDirectory(folder.resolve("in")),
                        "--labels",
                        Files.createDirectory(folder.resolve("clicks")),
                        "--from-savepoint",
                        STORED.resolve("savepoint"),
                        "--output",
                        folder.resolve("model"))
                .json();

        scoresAsItDid(folder.resolve("model"));
    }
}
