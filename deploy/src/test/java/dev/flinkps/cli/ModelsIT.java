package dev.flinkps.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each model through train and predict, with its defaults. */
class ModelsIT {
    @TempDir
    Path folder;

    private Path model() {
        return folder.resolve("model");
    }

    private Run train(String options, Path data, Path test) {
        return Run.of("train --json --overwrite " + options, "--data", data, "--test", test, "--output", model());
    }

    private double figure(String name, String options, Path data, Path test) throws IOException {
        return train(options, data, test).json().get(name).asDouble();
    }

    private static List<String> linesOf(String shared) throws IOException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(SharedData.file(shared)))) {
            return new String(in.readAllBytes(), UTF_8).lines().toList();
        }
    }

    private Path write(String name, Stream<String> lines) throws IOException {
        return Files.write(folder.resolve(name), lines.toList());
    }

    private Path everyTenth(List<String> lines, boolean test) throws IOException {
        return write(
                test ? "test" : "train",
                IntStream.range(0, lines.size())
                        .filter(i -> (i % 10 == 0) == test)
                        .mapToObj(lines::get));
    }

    @Test
    void softmaxOnDna() throws IOException {
        Path test = SharedData.file("dna/dna.scale.t.gz");
        assertThat(figure("test_accuracy", "--model softmax", SharedData.file("dna/dna.scale.gz"), test))
                .isGreaterThanOrEqualTo(0.94);
        assertThat(Run.of("predict --model-dir", model(), "--data", test).out().lines())
                .hasSize(1186)
                .containsOnly("1", "2", "3");
    }

    @Test
    void linearOnAbalone() throws IOException {
        List<String> lines = linesOf("abalone/abalone_scale.gz");
        assertThat(figure("test_rmse", "--model linear", everyTenth(lines, false), everyTenth(lines, true)))
                .isLessThanOrEqualTo(2.42);
    }

    @Test
    void matrixFactorizationOnMovieLens() throws IOException {
        List<String> lines =
                linesOf("ml-latest-small/ratings.csv.gz").stream().skip(1).toList();
        assertThat(figure("test_rmse", "--model mf", everyTenth(lines, false), everyTenth(lines, true)))
                .isLessThanOrEqualTo(0.856);
    }

    @Test
    void onA9aFmIsLevelWithLogisticAndASortedFileWithAShuffledOne() throws IOException {
        Path data = SharedData.file("a9a/a9a.gz");
        Path test = SharedData.file("a9a/a9a.t.gz");
        assertThat(figure("test_logloss", "--model fm", data, test))
                .isCloseTo(figure("test_logloss", "--model logistic", data, test), within(0.003));
        assertThat(figure(
                        "test_logloss",
                        "--epochs 3",
                        write("sorted", linesOf("a9a/a9a.gz").stream().sorted()),
                        test))
                .isCloseTo(figure("test_logloss", "--epochs 3", data, test), within(0.001));
        assertThat(figure("test_accuracy", "--model pa", data, test)).isGreaterThan(0.84);
        assertThat(figure("test_logloss", "--strategy join", data, test)).isLessThan(0.33);
    }

    @Test
    void fmLearnsInteractionsAndItsRunReplays() throws IOException {
        Random random = new Random(1);
        List<String> lines = Stream.generate(() -> random.ints(2, 0, 20).toArray())
                .limit(5000)
                .map(x -> (x[0] + x[1]) % 2 + " " + x[0] + ":1 " + (20 + x[1]) + ":1")
                .toList();
        Path data = everyTenth(lines, false);
        Path test = everyTenth(lines, true);
        assertThat(figure("test_logloss", "--model logistic", data, test)).isGreaterThan(0.68);
        Run run = train(
                "--model fm --epochs 6 --consistency async --record " + folder.resolve("trace") + " --validation "
                        + test,
                data,
                test);
        assertThat(run.json().get("test_logloss").asDouble()).isLessThan(0.2);
        assertThat(run.json().get("examples").asInt()).isEqualTo(6 * 4500);
        assertThat(run.err()).contains("validation loss");
        assertThat(Run.of("replay --json", folder.resolve("trace")).sha256()).isEqualTo(run.sha256());
    }

    @Test
    void classesMayBeWordsAndPatienceEndsTrainingEarly() throws IOException {
        Path data = write(
                "fruit.csv",
                Stream.concat(
                        Stream.of("colour,grams,kind"),
                        IntStream.range(0, 90)
                                .mapToObj(i -> List.of("red,150,apple", "yellow,120,\"banana, ripe\"", "red,5,Cherry")
                                        .get(i % 3))));
        Path wrong = write("wrong.csv", Stream.of("colour,grams,kind", "red,150,cherry"));
        assertThat(figure(
                        "epochs",
                        "--model softmax --label kind --epochs 1000 --patience 5 --validation " + wrong,
                        data,
                        data))
                .isBetween(6.0, 20.0);
        assertThat(Run.of("predict --model-dir", model(), "--data", data)
                        .out()
                        .lines()
                        .limit(3))
                .containsExactly("apple", "banana, ripe", "Cherry");
        train("--model softmax --label kind --classes apple,pear", data, data)
                .isRefused("fruit.csv:3: in column \"kind\", the label \"banana, ripe\" is not one of the classes");
    }

    @Test
    void weightsCountInCsvAndInLibSvm() throws IOException {
        for (Path data : List.of(
                write("weighted.csv", Stream.of("x,w,y", "1,3,10", "1,1,0", "1,0,99")),
                write("weighted", Stream.of("10 0:3 1:1", "0 0:1 1:1", "99 1:1")))) {
            train("--model linear --epochs 100 --weight " + (data.toString().endsWith("csv") ? "w" : "0"), data, data)
                    .json();
            assertThat(Run.of("predict --model-dir", model(), "--data", data)
                            .out()
                            .lines())
                    .allSatisfy(line -> assertThat(Double.parseDouble(line)).isCloseTo(7.5, within(0.01)));
        }
    }

    @Test
    void ratingsHaveAnyIdsAndLayoutAndGiveRecommendations() throws IOException {
        // Even users like even items. Nobody has rated the item of their own number.
        List<String[]> ratings = IntStream.range(0, 400)
                .filter(i -> i / 20 != i % 20)
                .mapToObj(i -> new String[] {"ü" + i / 20, "00" + i % 20, (i / 20 + i) % 2 == 0 ? "90" : "10"})
                .toList();
        Path plain = write("plain", ratings.stream().map(cells -> String.join(",", cells)));
        String sha256 = train("--model mf", plain, plain).sha256();
        assertThat(Run.of("recommend --user ü4 --model-dir", model()).out()).matches("ü4\t004\t[78][0-9].*\\R");
        assertThat(Run.of(
                                "recommend --user ü4 --top 3 --model-dir",
                                model(),
                                "--data",
                                write("items", IntStream.range(0, 20).mapToObj(i -> "x,00" + i + ",1")))
                        .out()
                        .lines())
                .hasSize(3)
                .allMatch(line -> line.matches("ü4\t001?[02468]\t.*"));
        for (Path other : List.of(
                write(
                        "named",
                        Stream.concat(
                                Stream.of("Ratings of 2026", "Rating;Item ID;User"),
                                ratings.stream().map(cells -> cells[2] + ",0;" + cells[1] + ";" + cells[0]))),
                write(
                        "commented",
                        Stream.concat(
                                Stream.of("# all of them", "# user item rating (1-100)"),
                                ratings.stream().map(cells -> String.join(" ", cells)))),
                write(
                        "numbered",
                        Stream.concat(
                                Stream.of("id,user_id,anime_id,time,overall"),
                                ratings.stream().map(cells -> "7," + cells[0] + "," + cells[1] + ",5," + cells[2]))),
                write("colons", ratings.stream().map(cells -> String.join("::", cells) + "::978300760")))) {
            assertThat(train("--model mf", other, other).sha256()).isEqualTo(sha256);
        }
        train("--model mf", write("bad", Stream.of("1,2,3", "1,3,good")), plain)
                .isRefused("bad:2: the rating \"good\" is not a number");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--model fm --strategy join|logistic and linear",
                "--strategy join --batch-size 5|--batch-size",
                "--patience 2|--validation",
                "--hold-out 1|--hold-out",
                "--optimizer adam --damping 1|ftrl or adagrad",
                "--factor-lr 0.1|for fm",
                "--rank 4|factors or embeddings",
                "--model deepfm --rank 100000|would need 400.0 GB",
                "--model dcn --hidden 100000,100000|Each worker would need",
                "--model deepfm --hidden 4000,4000 --workers 8|raise -Xmx",
                "--model deepfm --hidden 12,x|sizes such as",
                "--model fm --hidden 8|deepfm and dcn",
                "--model ffm|at least two fields",
                "--model two-tower --format libsvm|reads a table",
                "--model deep|two-tower",
                "--model fm --rank 0|rank",
                "--l1 -1|--l1 must be 0 or more",
                "--model pa --optimizer sgd|own update rule",
                "--classes 0,1|softmax",
                "--model linear --positive 1|--positive",
                "--model softmax --classes 0|classes",
                "--weight 9|weight of 0"
            })
    void optionsThatDoNotFitAreNamed(String options, String cause) throws IOException {
        Path data = write("data", Stream.of("1 1:1", "0 2:1"));
        train(options, data, data).isRefused(cause);
    }
}
