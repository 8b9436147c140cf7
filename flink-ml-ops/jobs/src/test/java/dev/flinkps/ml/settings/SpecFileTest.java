package dev.flinkps.ml.settings;

import static dev.flinkps.ml.learn.ModelSettings.FACTOR_STEP;
import static dev.flinkps.ml.learn.ModelSettings.HIDDEN;
import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ScheduleSettings.SHUFFLE;
import static dev.flinkps.ml.settings.InputSettings.KAFKA_PROPERTY;
import static dev.flinkps.ml.settings.JoinSettings.LABEL_WINDOW;
import static dev.flinkps.ml.settings.PublishSettings.PUBLISH;
import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;
import static dev.flinkps.ml.spec.ColumnSettings.CROSS;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.POSITIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.spec.Spec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpecFileTest {
    @Test
    void valuesAreTypedAndTextsStayAsTheyAreSpelled() {
        Spec spec = SpecFile.parse("""
                model: DeepFM   # any case
                hidden: [32, 16]
                positive: no
                id: 007
                cross: [city:hour, user:genre]
                ignore: a,b
                no-shuffle: true
                label-window: 600s
                publish: versions
                kafka-property: {security.protocol: SSL}
                """);
        assertThat(spec.get(MODEL)).isEqualTo(ModelKind.DEEPFM);
        assertThat(spec.get(HIDDEN)).containsExactly(32, 16);
        assertThat(List.of(spec.get(POSITIVE), spec.get(ID))).containsExactly("no", "007");
        assertThat(spec.get(CROSS)).containsExactly("city:hour", "user:genre");
        assertThat(spec.get(IGNORE)).containsExactly("a", "b");
        assertThat(spec.find(SHUFFLE)).contains(false);
        assertThat(spec.get(LABEL_WINDOW)).isEqualTo(Duration.ofMinutes(10));
        assertThat(spec.get(PUBLISH)).containsExactly("versions");
        assertThat(AllSettings.entries(spec, KAFKA_PROPERTY)).isEqualTo(Map.of("security.protocol", "SSL"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "epohcs: 3 | there is no setting \"epohcs\". The nearest is \"epochs\".",
                "batch_size: 3 | The nearest is \"batch-size\".",
                "learning_rate: 1 | The nearest is \"lr\".",
                "--rank: 3 | The nearest is \"rank\".",
                "rank: 0 | `rank` must be from 1 to 1024, but is 0.",
                "rank: [1, 2] | `rank` takes a single value.",
                "rank: | `rank` needs a value.",
                "model: linear | `model` is given twice.",
                "watch: perhaps | `watch` takes true or false",
                "label: a: b | this is not YAML"
            })
    void aMistakeIsRefusedWithItsLine(String line, String reason) {
        assertThatThrownBy(() -> SpecFile.parse("model: fm\n" + line))
                .hasMessageStartingWith("spec:2: ")
                .hasMessageContaining(reason);
    }

    @Test
    void secretsAreNeitherWrittenNorQuoted() {
        Spec spec = SpecFile.parse("kafka-property: {ssl.key.password: hunter2}\nD: [s3.secret-key=hunter2]\nrank: 4");
        assertThat(SpecFile.write(spec)).isEqualTo("rank: 4\n");
        assertThat(spec.toString()).doesNotContain("hunter2");
        assertThatThrownBy(() -> SpecFile.parse("kafka-property: {password: \"hunter2}"))
                .message()
                .doesNotContain("hunter2");
    }

    @Property(seed = "1", tries = 300)
    void whatIsWrittenReadsBackTheSame(
            @ForAll
                    @Chars({'a', '7', ' ', ':', '#', '\'', '"', '[', '{', '-', '~', '\t', '\n', 'é', ',', '*', '.'})
                    @StringLength(min = 1, max = 6)
                    String text) {
        Spec spec = Spec.EMPTY
                .with(POSITIVE, text)
                .with(CLASSES, List.of(text, "null"))
                .with(FACTOR_STEP, Double.POSITIVE_INFINITY);
        assertThat(SpecFile.parse(SpecFile.write(spec))).isEqualTo(spec);
    }
}
