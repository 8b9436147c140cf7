package dev.flinkps.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.cli.Main;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScoreWithFeaturesTest {
    @Test
    void thePublishedFeaturesGiveTheSavedModelsScore(@TempDir Path folder) throws IOException {
        Stream<String> rows = IntStream.range(0, 400)
                .mapToObj(row -> (1_700_000_000 + 10 * row) + ",v" + row % 4 + "," + (row % 4 == 0 ? 1 : 0));
        Files.write(
                folder.resolve("log.csv"),
                Stream.concat(Stream.of("time,item,click"), rows).toList());
        String command = "train --data ~log.csv --time time --ignore item --output ~model --publish ~versions"
                + " --features item_rate,rate=click,by=item,half-life=1h";
        String[] arguments = Stream.of(command.split(" "))
                .map(word -> word.replace("~", folder + "/"))
                .toArray(String[]::new);
        StringWriter said = new StringWriter();
        int code = Main.run(new PrintWriter(said), new PrintWriter(said), arguments);
        String liked = "{\"item\": \"v0\"}";

        assertThat(code).as(said.toString()).isZero();
        assertThat(ScoreWithFeatures.score(folder.resolve("versions"), liked))
                .isEqualTo(RecordScorer.open(folder.resolve("model")).score(liked))
                .isGreaterThan(ScoreWithFeatures.score(folder.resolve("versions"), "{\"item\": \"v1\"}"));
    }
}
