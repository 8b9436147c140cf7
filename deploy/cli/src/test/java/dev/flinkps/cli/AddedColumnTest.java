package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A column that a warm start adds starts without effect, and is then learned like the others. */
class AddedColumnTest {
    @TempDir
    Path folder;

    /** Only the parity of the three columns together tells the label, or for {@code ffm} that of two. */
    private Path log(String model, boolean withShop) throws IOException {
        Random random = new Random(1);
        Stream<String> rows = Stream.generate(() -> random.ints(3, 0, 4).toArray())
                .limit(3000)
                .map(x -> (x[0] + (model.equals("ffm") ? 0 : x[1]) + x[2]) % 2 + ",u" + x[0] + ",i" + x[1]
                        + (withShop ? ",s" + x[2] : ""));
        return Files.write(
                folder.resolve(withShop + ".csv"),
                Stream.concat(Stream.of("label,user,item" + (withShop ? ",shop" : "")), rows)
                        .toList());
    }

    private Run train(String options, Path data, String output) {
        Run run = Run.of("train --json " + options, "--data", data, "--output", folder.resolve(output));
        assertThat(run.code()).as(run.err()).isZero();
        return run;
    }

    private List<String> scores(String model, Path data) {
        return Run.of("predict --data", data, "--model-dir", folder.resolve(model))
                .out()
                .lines()
                .toList();
    }

    /** With rank 200, the first layer is stored in several blocks, which the new input cuts anew. So wide a layer has a low rate by default. */
    @ParameterizedTest
    @CsvSource({
        "deepfm, --rank 200 --hidden 48 --net-lr 0.03, first",
        "dcn, --hidden 32, versions",
        "ffm, --rank 4, first"
    })
    void itReachesTheNet(String model, String options, String start) throws IOException {
        Path narrow = log(model, false);
        Path wide = log(model, true);
        train(
                "--epochs 1 --batch-size 32 --model " + model + " " + options + " --publish "
                        + folder.resolve("versions"),
                narrow,
                "first");
        String warm = "--warm-start " + folder.resolve(start);

        train(warm + " --lr 1e-30 --factor-lr 1e-30" + (model.equals("ffm") ? "" : " --net-lr 1e-30"), wide, "still");
        Run learned = train(warm + " --epochs 4 --test " + wide, wide, "next");

        Path blank = Files.writeString(
                folder.resolve("blank.csv"), Files.readString(wide).replaceAll(",s[0-9]", ","));
        assertThat(scores("still", blank)).hasSize(3000).isEqualTo(scores("first", narrow));
        assertThat(learned.json().get("test_auc").asDouble()).isGreaterThan(0.95);
    }

    @Test
    void itJoinsItsTower() throws IOException {
        Random random = new Random(1);
        List<String> rows = random.ints(800, 0, 8)
                .mapToObj(user -> "u" + user + "," + (2 * random.nextInt(40) + user % 2) + ",g" + user % 2)
                .toList();
        Path narrow = Files.write(
                folder.resolve("narrow.csv"),
                Stream.concat(Stream.of("user,item"), rows.stream().map(row -> row.replaceAll(",g.", "")))
                        .toList());
        Path wide = Files.write(
                folder.resolve("wide.csv"),
                Stream.concat(Stream.of("user,item,item_genre"), rows.stream()).toList());
        train("--model two-tower --epochs 3 --batch-size 32", narrow, "first");

        train("--warm-start " + folder.resolve("first"), wide, "next");

        List<String> scores = scores(
                "next",
                Files.write(folder.resolve("new.csv"), List.of("user,item,item_genre", "u0,900,g0", "u0,901,g1")));
        assertThat(Double.parseDouble(scores.get(0))).isGreaterThan(Double.parseDouble(scores.get(1)) + 0.5);
    }
}
