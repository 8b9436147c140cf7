package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Training always has a city and a plan, a coupon in two rows of three, and a note in one of ten. */
class MissingColumnsTest {
    private static final String LACKS_CITY = "lacks the model's column \"city\"";
    private static final String HEADER = "label,city,plan,coupon,note\n";
    private static final String ROWS = IntStream.range(0, 120)
            .mapToObj(i -> i % 2 + "," + (i % 2 == 0 ? "Bern" : "Oslo") + ",p" + i % 5 + "," + (i % 3 == 0 ? "" : "c")
                    + "," + (i % 10 == 0 ? "n" : "") + "\n")
            .collect(Collectors.joining());

    @TempDir
    static Path folder;

    private static Path model;
    private static Path good;
    private static Path misspelled;

    private static Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    @BeforeAll
    static void train() throws IOException {
        model = folder.resolve("model");
        good = write("good.csv", HEADER + ROWS);
        misspelled = write("misspelled.csv", HEADER.replace("city", "ctiy") + ROWS);
        Run.of("train --json --cross city:plan --data", good, "--output", model).json();
    }

    private static Run predict(String name, String text) throws IOException {
        return Run.of("predict --model-dir", model, "--data", write(name, text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"predict", "evaluate", "explain"})
    void aMisspelledHeaderIsRefusedUnlessItsColumnIsSaidToBeMissing(String command) {
        Run run = Run.of(command, "--model-dir", model, "--data", misspelled);
        run.isRefused(LACKS_CITY);
        assertThat(run.err()).contains("misspelled.csv", "\"ctiy\"", "--missing");
        assertThat(Run.of(command, "--missing City --model-dir", model, "--data", misspelled)
                        .code())
                .isZero();
    }

    @Test
    void aMissingColumnScoresAsAnEmptyOne() throws IOException {
        assertThat(Run.of("predict --missing city --model-dir", model, "--data", write("a.csv", "plan,note\np1,n\n"))
                        .out())
                .isNotEmpty()
                .isEqualTo(predict("b.csv", "city,plan,note\n,p1,n\n").out());
        Run.of("predict --missing town --model-dir", model, "--data", good).isRefused("--missing names \"town\"");
    }

    @Test
    void aColumnThatTrainingOftenLackedIsRefusedOnlyBesideAnUnknownOne() throws IOException {
        assertThat(predict("a.csv", "city,plan\nBern,p1\n").code()).isZero();
        assertThat(predict("a.csv", "city,plan,coupon,extra\nBern,p1,c,x\n").code())
                .isZero();
        predict("a.csv", "city,plan,cuopon\nBern,p1,c\n").isRefused("lacks the model's column \"coupon\"");
    }

    @Test
    void inJsonAnyRecordMayShowAColumn() throws IOException {
        String without = "{\"plan\": \"p1\"}\n";
        predict("a.jsonl", without.repeat(3)).isRefused(LACKS_CITY);
        assertThat(predict("a.jsonl", without.repeat(5000) + "{\"city\": null}")
                        .out()
                        .lines())
                .hasSize(5001);
    }

    @Test
    void eachFileOfALargeFolderIsChecked() throws IOException {
        for (int file = 0; file < 70; file++) {
            write("many/" + (100 + file) + ".csv", (file == 1 ? "town" : "city") + ",plan\nBern,p1\n");
        }
        Run.of("predict --model-dir", model, "--data", folder.resolve("many")).isRefused("101.csv");
    }

    @Test
    void trainingRefusesItsOtherFilesALaterFileAndAWarmStart() throws IOException {
        Path output = folder.resolve("refused");
        for (String option :
                new String[] {"--test", "--validation", "--publish " + folder.resolve("versions") + " --gate-data"}) {
            Run.of("train --data", good, "--output", output, option, misspelled).isRefused(LACKS_CITY);
        }
        Run.of("train --data", misspelled, "--output", output, "--warm-start", model)
                .isRefused(LACKS_CITY);
        write("days/1.csv", HEADER + ROWS);
        Files.copy(misspelled, folder.resolve("days/2.csv"));
        Run.of("train --data", folder.resolve("days"), "--output", output).isRefused("2.csv");
        assertThat(output).doesNotExist();
    }

    @Test
    void aMisspelledOptionIsRefusedForJsonAsItIsForCsv() throws IOException {
        Path data = write("leak.jsonl", "{\"label\": 1, \"paid\": 5}\n{\"label\": 0, \"paid\": 0}\n".repeat(60));
        Run.of("train --ignore payd --data", data, "--output", folder.resolve("refused"))
                .isRefused("--ignore names \"payd\"");
    }

    @Test
    void aRecordMayLackAColumnOrHaveAnUnknownOneButNotBoth() throws IOException {
        RecordScorer scorer = RecordScorer.open(model);
        assertThatThrownBy(() -> scorer.score("{\"ctiy\": \"Bern\", \"plan\": \"p1\"}"))
                .hasMessageContainingAll(LACKS_CITY, "\"ctiy\"", "null");
        assertThat(scorer.score("{\"plan\": \"p1\", \"label\": 1}"))
                .isEqualTo(scorer.score("{\"city\": null, \"plan\": \"p1\", \"request\": 7}"))
                .isEqualTo(scorer.score("{\"city\": [], \"plan\": \"p1\", \"request\": 7}"));
    }

    @Test
    void aColumnThatAWarmStartIgnoresIsIgnoredInTheSchema() throws IOException {
        Path warm = folder.resolve("warm");
        Run.of("train --json --ignore city --data", good, "--warm-start", model, "--output", warm)
                .json();
        assertThat(RecordScorer.open(warm).format().fields())
                .contains(new RecordFormat.Field("city", "ignored", false));
        assertThat(RecordScorer.open(warm).columns()).containsExactly("plan", "coupon", "note");

        Path cities = write("cities.csv", "city,plan\nBern,p1\nOslo,p1\n");
        assertThat(Run.of("predict --ignore note --model-dir", warm, "--data", cities)
                        .out()
                        .lines()
                        .distinct())
                .hasSize(1);
    }
}
