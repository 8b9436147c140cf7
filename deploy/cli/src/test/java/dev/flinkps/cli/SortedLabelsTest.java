package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SortedLabelsTest {
    @TempDir
    Path folder;

    /** The ad a0 is clicked once in twelve times, and a4 five times. */
    private static List<String> clicks(int label) {
        Random random = new Random(1);
        return IntStream.range(0, 6000)
                .mapToObj(i -> (random.nextInt(12) <= i % 5 ? 1 : 0) + ",a" + i % 5)
                .filter(line -> line.startsWith(label + ","))
                .toList();
    }

    private static Path write(Path file, Stream<String> lines) throws IOException {
        return Files.write(file, Stream.concat(Stream.of("label,ad"), lines).toList());
    }

    private void assertCalibratedAfter(Path data) throws IOException {
        Path model = folder.resolve("model");
        Run training = Run.of("train --json --data", data, "--output", model);
        assertThat(training.json().get("examples").asInt()).isEqualTo(6000);
        assertThat(training.err()).contains("sorted by their label");
        JsonNode figures = Run.jsonOf("evaluate --data " + data + " --model-dir " + model);
        assertThat(figures.get("mean_score").asDouble())
                .isCloseTo(figures.get("mean_label").asDouble(), withinPercentage(10));
        assertThat(figures.get("logloss").asDouble())
                .isLessThan(figures.get("constant_logloss").asDouble());
    }

    @Test
    void aFileWithAllNegativesFirstIsShuffled() throws IOException {
        assertCalibratedAfter(
                write(folder.resolve("clicks.csv"), Stream.concat(clicks(0).stream(), clicks(1).stream())));
    }

    /** Left to themselves, one worker would get all the files of one label, and would go on alone with them. */
    @Test
    void soAreManyFilesWithOneLabelEach() throws IOException {
        Path data = Files.createDirectory(folder.resolve("clicks"));
        for (int file = 0; file < 10; file++) {
            List<String> all = clicks(file % 2);
            write(
                    data.resolve(file + ".csv"),
                    all.subList(all.size() * (file / 2) / 5, all.size() * (file / 2 + 1) / 5).stream());
        }
        assertCalibratedAfter(data);
    }
}
