package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A model learns well from its first examples on. A click model is never much worse than logistic regression. */
class SteadyStartTest {
    @TempDir
    Path folder;

    private JsonNode train(String options, Path data) throws IOException {
        return Run.of("train --json --overwrite --epochs 1 " + options, "--data", data, "--output", folder.resolve("m"))
                .json();
    }

    private void assertNearLogistic(Path data, String... models) throws IOException {
        double logistic =
                train("--model logistic", data).get("progressive_logloss").asDouble();
        for (String model : models) {
            assertThat(train("--model " + model, data)
                            .get("progressive_logloss")
                            .asDouble())
                    .as(model)
                    .isLessThan(1.02 * logistic);
        }
    }

    @Test
    void manyFieldsDoNotOvershootTogether() throws IOException {
        Path ads = folder.resolve("ads.csv");
        assertThat(Run.of("generate --rows 4000 --output", ads).code()).isZero();

        assertNearLogistic(ads, "deepfm", "dcn");
    }

    @Test
    void idsWithStrongEffectsAreLearnedAsFast() throws IOException {
        Random random = new Random(1);
        double[] effects = Stream.generate(random::nextGaussian)
                .limit(600)
                .mapToDouble(x -> 2 * x)
                .toArray();
        Stream<String> rows = Stream.generate(() -> {
            int user = random.nextInt(200);
            int item = 200 + random.nextInt(400);
            boolean click = random.nextDouble() < 1 / (1 + Math.exp(-effects[user] - effects[item]));
            return (click ? 1 : 0) + ",u" + user + ",i" + item;
        });

        assertNearLogistic(
                Files.write(
                        folder.resolve("ids.csv"),
                        Stream.concat(Stream.of("label,user,item"), rows.limit(8000))
                                .toList()),
                "ffm",
                "deepfm");
    }

    @Test
    void aBatchSizeBeyondTheFileCostsNothing() throws IOException {
        Path ads = folder.resolve("ads.csv");
        assertThat(Run.of("generate --rows 4000 --output", ads).code()).isZero();

        JsonNode result = train("--model fm --rank 2 --batch-size 65536", ads);

        assertThat(result.get("progressive_logloss").asDouble())
                .isLessThan(1.03
                        * train("--model logistic", ads)
                                .get("progressive_logloss")
                                .asDouble());
        Run.of("train --first-batch-size 8 --data", ads, "--output", folder.resolve("other"))
                .isRefused("needs --batch-size");
    }

    @Test
    void labelsFarFromZeroAreLearnedOrRefused() throws IOException {
        Random random = new Random(1);
        Stream<String> rows =
                random.doubles(100).mapToObj(x -> (1013 + 3 * x + 0.3 * random.nextGaussian()) + " 1:" + x);
        Path data = Files.write(folder.resolve("offset.svm"), rows.toList());

        assertThat(Run.of("train --json --model linear --data", data, "--test", data, "--output", folder.resolve("m"))
                        .json()
                        .get("test_rmse")
                        .asDouble())
                .isLessThan(0.35);
        Run.of("train --model linear --strategy join --data", data, "--output", folder.resolve("j"))
                .isRefused("far from zero");
    }

    @Test
    void aFewLargeRoundsBeatAConstant() throws IOException {
        Path ads = folder.resolve("ads.csv");
        Path test = folder.resolve("test.csv");
        assertThat(Run.of("generate --rows 16384 --output", ads).code()).isZero();
        assertThat(Run.of("generate --rows 2000 --seed 7 --output", test).code())
                .isZero();

        JsonNode result =
                train("--model deepfm --hidden 16 --batch-size 2048 --first-batch-size 2048 --test " + test, ads);

        double rate = Files.readAllLines(test).stream()
                        .filter(line -> line.startsWith("1,"))
                        .count()
                / 2000.0;
        double constant = -rate * Math.log(rate) - (1 - rate) * Math.log(1 - rate);
        assertThat(result.get("test_logloss").asDouble()).isLessThan(0.97 * constant);
    }
}
