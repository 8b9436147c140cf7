package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordScorerTest {
    @TempDir
    Path folder;

    private List<String> predicted(Path model, Path data) {
        return Run.of("predict --model-dir", model, "--data", data)
                .out()
                .lines()
                .toList();
    }

    private static List<String> scored(Path model, List<String> records) throws IOException {
        RecordScorer scorer = RecordScorer.open(model);
        return records.stream()
                .map(record -> String.valueOf(scorer.score(record)))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "clicks.csv, 1, logistic",
        "clicks.tsv, 0, logistic --format criteo",
        "clicks.vw, 0, pa",
        "clicks.svm, 0, fm"
    })
    void aModelAndItsLastVersionGiveTheScoresOfPredict(String name, int header, String options) throws IOException {
        Path data = folder.resolve(name);
        Path model = folder.resolve("model");
        Run.of("generate --json --rows 300 --output", data).json();
        Run.of(
                        "train --json --epochs 1 --model " + options + " --data",
                        data,
                        "--output",
                        model,
                        "--publish",
                        folder.resolve("versions"))
                .json();
        List<String> records = Files.readAllLines(data).subList(header, 300 + header);
        assertThat(scored(model, records).stream().map(Float::valueOf))
                .containsExactlyElementsOf(
                        predicted(model, data).stream().map(Float::valueOf).toList());
        assertThat(scored(folder.resolve("versions"), records)).isEqualTo(scored(model, records));
    }

    @Test
    void aTablesRecordMayBeJsonOrLackItsLabel() throws IOException {
        Path data = Files.writeString(
                folder.resolve("a.csv"), "city;label;price\n" + "Bern;1;1,5\nOslo;0;20,25\n".repeat(50));
        Path model = folder.resolve("model");
        Run.of("train --json --data", data, "--output", model).json();
        assertThat(scored(model, List.of("Oslo;0;20,25", "Oslo;20,25", " {\"price\": 20.25, \"City\": \"Oslo\"}\r\n")))
                .containsOnly(predicted(model, data).get(1));
        assertThatThrownBy(() -> scored(model, List.of("Oslo;0;much"))).hasMessageContaining("price");
        assertThatThrownBy(() -> scored(model, List.of(" "))).hasMessageContaining("empty");
    }

    @Test
    void aFolderWithoutAModelIsNamed() {
        assertThatThrownBy(() -> RecordScorer.open(folder.resolve("none"))).hasMessageContaining("none holds neither");
    }
}
