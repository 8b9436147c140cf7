package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigTest {
    @TempDir
    Path folder;

    private Path data() throws IOException {
        return Files.write(
                folder.resolve("data.csv"),
                Stream.concat(
                                Stream.of("clicked,city,hour"),
                                IntStream.range(0, 300)
                                        .mapToObj(i -> (i % 3 == 0 ? "yes" : "no") + ",c" + i % 6 + "," + i % 24))
                        .toList());
    }

    private String hashOf(String output, Object... options) throws IOException {
        return Run.of(Stream.concat(Stream.of("train --json --output", folder.resolve(output)), Stream.of(options))
                        .toArray())
                .json()
                .get("model_sha256")
                .asText();
    }

    @Test
    void flagsAFileAndTheSettledSpecTrainOneModelAndFlagsOverruleTheFile() throws IOException {
        String byFlags = hashOf(
                "flags",
                "--model fm --rank 3 --label clicked --positive no --cross city:hour --kafka-property ssl.key.password=hunter2 --data",
                data());
        Path file = Files.writeString(
                folder.resolve("job.yaml"),
                "data: " + data() + "\nmodel: fm\nrank: 8\nlabel: clicked\npositive: no\ncross: [city:hour]\n");
        assertThat(hashOf("file", "--rank 3 --config", file)).isEqualTo(byFlags);

        String settled = Run.of("inspect --config", folder.resolve("flags")).out();
        assertThat(settled)
                .contains("\nrank: 3\n", "\nhold-out: 5\n", "\nlr: ", "\n# schema: ")
                .doesNotContain("hunter2");
        assertThat(folder.resolve("flags/manifest.json")).content().doesNotContain("hunter2");
        assertThat(hashOf("settled", "--config", Files.writeString(file, settled)))
                .isEqualTo(byFlags);
        assertThat(Run.of("inspect --config", folder.resolve("settled")).out()).isEqualTo(settled);
        assertThat(Run.of("train --epochs 1 --categorical hour --config", file, "--output", folder.resolve("changed"))
                        .err())
                .contains("category: city, hour");
    }

    @Test
    void aMisspeltKeyAndAPasswordInALocationAreRefused() throws IOException {
        Path file = Files.writeString(folder.resolve("job.yaml"), "output: m\nmodle: fm\n");
        Run.of("train --config", file)
                .isRefused("job.yaml:2: there is no setting \"modle\". The nearest is \"model\".");
        Run run = Run.of(
                "train --config", Files.writeString(file, "output: m\ndata: kafka://me:hunter2@127.0.0.1:1/t\n"));
        run.isRefused("has a password in it");
        assertThat(run.err()).doesNotContain("hunter2");
    }

    @Test
    void theStoredSampleOfASpecOpens() {
        Path sample = Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.4/spec");
        assertThat(Run.of("inspect --config", sample.resolve("model")).out())
                .contains("\nmodel: fm\n", "\nrank: 2\n", "\ncross: [city:plan]\n");
        assertThat(sample.resolve("scores.txt"))
                .hasContent(Run.of("predict --model-dir", sample.resolve("model"), "--data", sample.resolve("data.csv"))
                        .out());
    }
}
