package dev.flinkps.ml.internal.input;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.settling.FirstExamples;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.settings.SpecFile;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The format of --test, --validation and --gate-data, where --format was given for --data. */
class OtherDataFormatTest {
    private static final String TOPIC = "kafka://127.0.0.1:1/clicks";
    private static final Map<String, String> TEXTS = Map.of(
            "json", "{\"label\":1,\"city\":\"Oslo\"}\n",
            "csv", "label,city\n1,Oslo\n",
            "libsvm", "1 3:1\n",
            "libffm", "1 0:3:1\n");

    @TempDir
    Path folder;

    private ExampleFiles open(String data, String options, String name, String kind) throws IOException {
        String path = data.equals("topic")
                ? TOPIC
                : Files.writeString(folder.resolve(data), TEXTS.get("json")).toString();
        Spec spec = SpecFile.parse("format: " + options.replace(" --columns ", "\ncolumns: "))
                .with(DATA, path);
        DataFiles given = new DataFiles(spec, warning -> {});
        RecordFormat format =
                new FormatChoice(spec).forTraining(Optional.of(path), ModelKind.LOGISTIC, Spec.EMPTY, warning -> {});
        String record = options.startsWith("json") ? TEXTS.get("json").strip() : "1,Oslo";
        return given.openWhole(
                Files.writeString(folder.resolve(name), TEXTS.get(kind)).toString(),
                format.isTable() ? format.withSchemaOf(List.of(record), warning -> {}) : format);
    }

    @ParameterizedTest
    @CsvSource({
        "topic, json, test.csv, csv",
        "topic, json, test.txt, json",
        "topic, 'csv --columns label,city', test.jsonl, json",
        "topic, 'csv --columns label,city', test.csv, csv",
        "topic, libsvm, test.ffm, libffm",
        "train.log, json, test.csv, csv",
        "train.csv, json, test.csv, json"
    })
    void aNameDecidesUnlessTheSameOneWasOverruled(String data, String options, String name, String kind)
            throws IOException {
        ExampleFiles files = open(data, options, name, kind);
        assertThat(files.resolvedFormat().settings()).containsEntry("format", kind);
        assertThat(FirstExamples.of(files, false).all())
                .singleElement()
                .matches(example -> example.label() == 1 && example.size() == 1);
    }

    @Test
    void aFormatWithOtherKeysIsRefused() {
        assertThatThrownBy(() -> open("topic", "libsvm", "test.csv", "csv"))
                .hasMessageContaining("keys mean nothing in csv");
    }
}
