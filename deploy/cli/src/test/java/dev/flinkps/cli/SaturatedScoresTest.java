package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SaturatedScoresTest {
    /** All four probabilities round to 1. By their margins, three of the four pairs are in the right order. */
    @Test
    void aucRanksByTheMarginAndAllElseGoesByThePrediction(@TempDir Path folder) throws IOException {
        Path data = Files.writeString(folder.resolve("train.svm"), "1 1:1\n0 2:1\n".repeat(200));
        Path test = Files.writeString(folder.resolve("test.svm"), "0 1:1000\n1 1:2000\n0 1:3000\n1 1:4000\n");
        Path model = folder.resolve("model");

        JsonNode trained = Run.of("train --json --data", data, "--test", test, "--output", model)
                .json();
        JsonNode judged =
                Run.of("evaluate --json --model-dir", model, "--data", test).json();

        assertThat(trained.get("test_auc").asDouble()).isEqualTo(0.75);
        assertThat(judged.get("auc").asDouble()).isEqualTo(0.75);
        assertThat(judged.get("accuracy").asDouble()).isEqualTo(0.5);
        assertThat(judged.get("mean_score").asDouble()).isEqualTo(1);
        assertThat(judged.get("calibration")).hasSize(1);
        assertThat(judged.at("/calibration/0/predicted").asDouble()).isEqualTo(1);
    }
}
