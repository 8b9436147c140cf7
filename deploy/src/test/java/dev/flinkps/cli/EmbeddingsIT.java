package dev.flinkps.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Models with embeddings through the command line, with their defaults. */
class EmbeddingsIT {
    @TempDir
    Path folder;

    private Run train(String options, Path data) {
        return Run.of("train --json --overwrite " + options, "--data", data, "--output", folder.resolve("model"));
    }

    private Run recommend(String options) {
        return Run.of("recommend " + options, "--model-dir", folder.resolve("model"));
    }

    private Path write(String name, Stream<String> lines) throws IOException {
        return Files.write(folder.resolve(name), lines.toList());
    }

    @ParameterizedTest
    @CsvSource({"deepfm, 0.825", "dcn, 0.825", "ffm, 0.82"})
    void clicksOnFilms(String model, double auc) throws IOException {
        String options = "--multi genres --model " + model + " --test " + SharedData.file("ml-clicks/test.csv.gz");
        assertThat(train(options, SharedData.file("ml-clicks/train.csv.gz"))
                        .json()
                        .get("test_auc")
                        .asDouble())
                .isGreaterThanOrEqualTo(auc);
    }

    @Test
    void twoTowersBeatThePopularFilms() throws IOException {
        List<String> lines;
        try (InputStream in =
                new GZIPInputStream(Files.newInputStream(SharedData.file("ml-latest-small/ratings.csv.gz")))) {
            lines = new String(in.readAllBytes(), UTF_8).lines().toList();
        }
        Path test = write(
                "test.csv",
                IntStream.range(0, lines.size())
                        .filter(i -> i == 0 || i % 10 == 1)
                        .mapToObj(lines::get));
        Path data = write(
                "train.csv",
                IntStream.range(0, lines.size()).filter(i -> i % 10 != 1).mapToObj(lines::get));
        JsonNode result =
                train("--model two-tower --rank 64 --test " + test, data).json();

        assertThat(result.get("test_recall_at_20").asDouble()).isGreaterThanOrEqualTo(0.26);
        assertThat(result.get("popular_recall_at_20").asDouble()).isCloseTo(0.134, within(0.002));
        assertThat(result.get("test_ndcg_at_20").asDouble())
                .isGreaterThan(result.get("popular_ndcg_at_20").asDouble());
        assertThat(recommend("--all-users --top 3").out().lines())
                .hasSize(3 * 610)
                .allMatch(line -> line.matches("[0-9]+\t[0-9]+\t0\\.[0-9]+"));
        // The first Star Wars film is like the second.
        assertThat(recommend("--similar-to 260 --top 3").out()).contains("260\t1196\t");
        assertThat(recommend("--user nobody --top 1").out()).matches("nobody\t(356|318)\t0.0\\R");
    }

    @Test
    void anItemsColumnsAreFoundAndLetANewItemBeRecommended() throws IOException {
        Run run = train(
                "--model two-tower --multi tags --epochs 30 --batch-size 32 --record " + folder.resolve("trace"),
                Shop.log(folder, ModelKind.TWO_TOWER));
        assertThat(run.err()).contains("The user: user. The item: item, tags, price.");
        assertThat(Run.of("replay --json", folder.resolve("trace")).sha256()).isEqualTo(run.sha256());

        Path fresh = write("new.csv", Stream.of("item,tags", "900,t0|s1", "901,t1|s1"));
        assertThat(recommend("--all-users --top 1 --missing price --items " + fresh)
                        .out()
                        .lines())
                .hasSize(8)
                .allMatch(line -> line.matches("u[0246]\t900\t.*|u[1357]\t901\t.*"));
        Path bare = write("bare.csv", Stream.of("item", "900"));
        recommend("--user u1 --items " + bare).isRefused("lacks the model's columns \"tags\", \"price\"");
        assertThat(recommend("--user u1 --missing tags,price --items " + bare).err())
                .contains("lacks the model's column \"tags\"", "knows nothing");
        train("--model two-tower", write("odd.csv", Stream.of("style,song nr,listener", "jazz,1,a")))
                .isRefused("--user and --item");
        recommend("--similar-to 555").isRefused("knows nothing of the item");
        recommend("--user u1 --all-users").isRefused("one of");
        train("--model two-tower", write("gap.csv", Stream.of("user,item", "1,2", "3,")))
                .isRefused("gap.csv:3: the record has no item");
    }

    @Test
    void anItemWithFewRatingsCanBeLeftOut() throws IOException {
        train(
                        "--model mf",
                        write(
                                "ratings.csv",
                                Stream.of("a,rare,5", "a,known,3", "b,known,3", "c,bad,1", "b,bad,1", "d,own,3")))
                .json();
        assertThat(recommend("--user d --top 1").out()).startsWith("d\trare\t");
        assertThat(recommend("--user d --top 1 --min-ratings 2").out()).startsWith("d\tknown\t");
    }

    @Test
    void aWarmStartWithAnotherColumnKeepsTheNetsInputs() throws IOException {
        Path data = Shop.log(folder, ModelKind.DCN);
        train("--model dcn --cross user:item --epochs 30" + Shop.options(ModelKind.DCN), data)
                .json();
        Path wider = write(
                "wider.csv",
                Files.readAllLines(data).stream().map(line -> line + (line.startsWith("user") ? ",shop" : ",north")));
        String before = Run.of("predict --data", data, "--model-dir", folder.resolve("model"))
                .out();
        Run.of(
                        "train --epochs 1 --lr 1e-30 --net-lr 1e-30 --json --data",
                        wider,
                        "--warm-start",
                        folder.resolve("model"),
                        "--output",
                        folder.resolve("next"))
                .json();

        assertThat(Run.of("predict --missing shop --data", data, "--model-dir", folder.resolve("next"))
                        .out())
                .isEqualTo(before);
    }
}
