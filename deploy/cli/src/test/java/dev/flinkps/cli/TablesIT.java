package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables through train and predict: each gives the right scores, or says what is wrong with it. */
class TablesIT {
    @TempDir
    Path folder;

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    private Run train(String options, Path data) {
        return Run.of(
                ("train --json --overwrite " + options).strip(), "--data", data, "--output", folder.resolve("model"));
    }

    private Run predict(String options, String name, String text) throws IOException {
        return Run.of(
                ("predict " + options).strip(), "--model-dir", folder.resolve("model"), "--data", write(name, text));
    }

    private List<String> scores(String options, String text) throws IOException {
        Run run = predict(options, "scored.csv", text);
        assertThat(run.code()).as(run.err()).isZero();
        return run.out().lines().toList();
    }

    @Test
    void scoringFindsTheModelsColumnsOrSaysThatItCannot() throws IOException {
        Run training = train(
                "--epochs 30 --categorical shop",
                write(
                        "train.csv",
                        "label,city,2023,shop\n1,Zürich,30,101\n0,Bern,31,202\n1,Zürich,52,101\n0,Bern,50,202\n"));
        assertThat(training.err()).contains("category: city, shop", "category and number: 2023");
        List<String> right = scores("", "label,city,2023,shop\n,Zürich,30,101\n,Bern,31,202\n");
        assertThat(right).map(score -> Float.parseFloat(score) > 0.5).containsExactly(true, false);

        assertThat(scores("", "city,2023,shop\nZürich,30,101.0\nBern,31,2.02e+02\n"))
                .isEqualTo(right);
        assertThat(scores(
                        "--on-bad-line skip",
                        "note,city,2023,shop\n\"call\nlater\",Zürich,30,101\no\ufffdk,Bern,31,202\n"))
                .isEqualTo(right);
        assertThat(scores("", "note,city,2023,shop\n\"tv 32\\\", black\",Zürich,30,101\n\"C:\\\",Bern,31,202\n"))
                .isEqualTo(right);
        assertThat(scores("--columns city,2023,shop", "Zürich,30,101\nBern,31,202\n"))
                .isEqualTo(right);
        assertThat(scores("", "city,2023,shop\nZürich,30,101\n,,\nBern,31,202\n"))
                .hasSize(3)
                .startsWith(right.get(0))
                .endsWith(right.get(1));
        assertThat(scores("--with-id --id n", "n,city,2023,shop\n\"a\tb\",Zürich,30,101\n7,Bern,31,202\n"))
                .containsExactly("a\\tb\t" + right.get(0), "7\t" + right.get(1));

        predict("", "a.csv", "town,2023,shop\nZürich,30,101\n").isRefused("lacks the model's column \"city\"");
        assertThat(predict("", "a.csv", "city,2023,shop\nZURICH,30,101\n").err())
                .contains("100% of the values of column \"city\"")
                .doesNotContain("shop");
        predict("", "a.csv", "Zürich,30,101\nBern,31,202\n").isRefused("--columns");
        predict("", "a.jsonl", "{\"town\":\"Bern\"}\n").isRefused("None of the model's columns");
        predict("--categorical 2023", "a.csv", "city,2023,shop\nBern,30,101\n").isRefused("cannot change");
        predict("--with-id", "a.csv", "city,2023,shop\nBern,30,101\n").isRefused("--id");
    }

    @Test
    void aWarmStartInheritsItsSettings() throws IOException {
        train("--categorical ad --lr 1", write("many.csv", "label,ad\n" + "1,17\n0,18\n".repeat(500)))
                .json();
        float before = Float.parseFloat(scores("", "ad\n17\n").get(0));
        train("--warm-start " + folder.resolve("model"), write("two.csv", "label,ad\n1,17\n0,18\n"))
                .json();
        assertThat(Float.parseFloat(scores("", "ad\n17\n").get(0)))
                .isGreaterThan(before)
                .isGreaterThan(0.98f);
        assertThat(folder.resolve("model/manifest.json")).content().contains("\"spec.lr\" : \"1.0\"");
    }

    @Test
    void labelsThatAreMissingOrOfOneClassAreReported() throws IOException {
        Path hive = write("hive.csv", "label,plan\nyes,gold\nno,free\n\\N,gold\nyes,gold\n");
        train("--model softmax", hive).isRefused("hive.csv:4: the record has no label");
        train("--positive yes", hive).isRefused("hive.csv:4: the record has no label");
        Path test = write("test.csv", "plan,income\ngold,high.\n");
        Path income = write("income.csv", "plan,income\ngold,high\nfree,low\n");
        train("--label income --positive 1", income).isRefused("No label matches --positive \"1\"");
        assertThat(train("--label income --positive high --test " + test, income)
                        .err())
                .contains("test.csv matches --positive \"high\"");
    }

    @Test
    void libSvmTakesAPositiveLabel() throws IOException {
        Path data = write("other", "1 1:1\n2 2:1\n");
        train("", data).isRefused("--positive");
        train("--positive 2", data).json();
        assertThat(predict("", "scored", "1:1\n2:1\n").out().lines())
                .map(score -> Float.parseFloat(score) > 0.5)
                .containsExactly(false, true);
    }

    @Test
    void anOptionThatMatchesNoJsonFieldIsReported() throws IOException {
        assertThat(train(
                                "--ignore refunded",
                                write("a.jsonl", "{\"click\":1,\"refund\":\"y\"}\n{\"click\":0,\"refund\":\"n\"}\n"))
                        .err())
                .contains("Warning: --ignore names \"refunded\"");
    }

    @Test
    void aListInAnotherColumnLeavesNumbersAlone() throws IOException {
        train("--model linear", write("kg.csv", "y,kg\n2,1.000\n4,2.000\n6,3.000\n8,4.000\n"))
                .json();
        assertThat(scores("--ignore tags", "kg,tags\n1.250,\"3,7\"\n2.500,4\n"))
                .isEqualTo(scores("", "kg\n1.25\n2.5\n"));
    }

    @Test
    void partitionFoldersAreReadWithoutAFormat() throws IOException {
        write("table/_SUCCESS", "");
        write("table/country=de/part-00000.csv", "label,plan\n1,gold\n1,free\n");
        write("table/country=fr/part-00000.csv", "label,plan\n0,gold\n0,free\n");
        train("", folder.resolve("table")).json();
        Run run = predict("", "a.csv", "country,plan\nde,gold\nfr,gold\n");
        assertThat(run.out().lines())
                .map(score -> Float.parseFloat(score) > 0.5)
                .containsExactly(true, false);
        assertThat(run.err()).isEmpty();
    }
}
