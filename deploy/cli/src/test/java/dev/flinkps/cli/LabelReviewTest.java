package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LabelReviewTest {
    @TempDir
    Path folder;

    private final Random random = new Random(1);

    private Run train(String options, String header, IntFunction<String> row) throws IOException {
        Path data = Files.write(
                folder.resolve("data.csv"),
                Stream.concat(Stream.of(header), IntStream.range(0, 1000).mapToObj(row))
                        .toList());
        return Run.of("train " + options + " --data", data, "--output", folder.resolve("model"));
    }

    private static Stream<String> named(Run run) {
        assertThat(run.code()).as(run.err()).isZero();
        return run.err()
                .lines()
                .filter(line -> line.contains("nearly decides the label"))
                .map(line -> line.split("\"", -1)[1]);
    }

    /** Within its burst, a session has one label. A hint is right four times in five. */
    @Test
    void columnsThatGiveAClickAwayAreNamedAndIdsAreNot() throws IOException {
        Run run = train("--epochs 1", "label,request,session,hint,played,landing", i -> {
            boolean click = new Random(i / 10 * 7919L).nextInt(3) == 0;
            return (click ? 1 : 0) + ",r" + i + ",s" + i / 10 + "," + (click ^ random.nextInt(5) == 0) + ","
                    + (click ? 7000 + random.nextInt(50_000) : random.nextInt(7000)) + ","
                    + (click ? "page" + random.nextInt(3) : "");
        });
        assertThat(named(run)).containsExactlyInAnyOrder("played", "landing");
    }

    @Test
    void aColumnThatGivesAnAmountAwayIsNamed() throws IOException {
        Run run = train("--epochs 1 --model linear", "label,size,gross", i -> {
            double size = random.nextGaussian();
            double net = 1000 + size + random.nextGaussian();
            return net + "," + size + "," + net * 1.19;
        });
        assertThat(named(run)).containsExactly("gross");
    }

    @Test
    void aThirdClassAndAPositiveThatMatchesNothingAreRefused() throws IOException {
        train("--epochs 1", "label,x", i -> (i % 3 - 1) + ",a").isRefused("--model softmax");
        train("--positive spam", "label,x", i -> (i % 2 == 0 ? "junk" : "ham") + ",a")
                .isRefused("No label matches --positive \"spam\"");
        assertThat(folder.resolve("model")).doesNotExist();
    }
}
