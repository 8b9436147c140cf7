package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.cli.Run;
import dev.flinkps.cli.Shop;
import dev.flinkps.cli.internal.http.HttpServer;
import dev.flinkps.cli.internal.http.ModelRoutes;
import dev.flinkps.cli.internal.served.ServedModels;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Requests that are within the limits on bytes and instances, and yet ask for too much or for the wrong thing. */
class RequestLimitsIT {
    private static final String CROSSED = "{\"a\": " + numbers(100) + ", \"b\": " + numbers(100) + "}";

    @TempDir
    static Path folder;

    @BeforeAll
    static void train() throws IOException {
        Path lists = Files.writeString(folder.resolve("lists.csv"), "label,a,b\n" + "1,1|2,3|4\n0,5|6,7\n".repeat(20));
        Run.jsonOf("train --multi a,b --cross a:b --data " + lists + " --output " + folder.resolve("crossed"));
        Run.jsonOf("train --model two-tower --epochs 1 --multi tags --data " + Shop.log(folder, ModelKind.TWO_TOWER)
                + " --output " + folder.resolve("towers"));
    }

    private static String numbers(int count) {
        return IntStream.range(0, count).mapToObj(String::valueOf).collect(Collectors.joining(",", "[", "]"));
    }

    private static Served serve(String name) throws Exception {
        LiveModel model = LiveModel.at(folder.resolve(name).toString());
        HttpServer.Settings defaults = new HttpServer.Settings(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                null,
                null,
                4 << 20,
                Duration.ofMinutes(5),
                128);
        ServedModels models = ServedModels.of(model, ServedModels.Settings.NONE);
        return new Served(
                List.of(model), models, new HttpServer(defaults, new ModelRoutes(models, 10_000)), Served.newClient());
    }

    @Test
    void featuresAndExplanationsHaveLimits() throws Exception {
        try (Served served = serve("crossed")) {
            served.ask("explain", Collections.nCopies(250, CROSSED)).isError(400, "contributions", "fewer instances");
            served.ask("predict", List.of("{\"a\": [" + "1,".repeat(1_500_000) + "1]}"))
                    .isError(400, "Instance 0", "Shorten its lists");
            served.ask("explain", List.of("{\"a\": [\"" + "x".repeat(100_000) + "\"], \"b\": " + numbers(9000) + "}"))
                    .isError(400, "Instance 0", "names of the record's features");
            served.ask("predict", List.of("{\"" + "x".repeat(900) + "\": [" + "[1],".repeat(90_000) + "[1]]}"))
                    .isError(400, "Instance 0", "nested names");
        }
    }

    @Test
    void aLargeRequestIsScoredInPartsAndItsAnswerArrivesWhole() throws Exception {
        List<String> records = IntStream.range(0, 24)
                .mapToObj(i -> i % 2 == 0 ? CROSSED : "{\"a\": [" + i % 7 + "]}")
                .toList();
        try (Served served = serve("crossed")) {
            JsonNode answer = served.ask("explain", records).json();
            assertThat(answer.get("predictions"))
                    .map(JsonNode::floatValue)
                    .isEqualTo(records.stream()
                            .map(RecordScorer.open(folder.resolve("crossed"))::score)
                            .toList());
            assertThat(answer.at("/explanations/22/contributions").size()).isEqualTo(10_200);
        }
    }

    @Test
    void recommendationsHaveALimitAndNeedOnlyTheUsersColumns() throws Exception {
        try (Served served = serve("towers")) {
            served.post("recommend", "{\"top\": 1000, \"instances\": " + Collections.nCopies(10_000, "\"u1\"") + "}")
                    .isError(400, "10000000 items", "\"top\"");
            assertThat(served.ask("recommend", List.of("{\"user\": \"u99\", \"request\": 7}"))
                            .json()
                            .at("/predictions/0"))
                    .hasSize(10);
            served.ask("recommend", List.of("{\"usr\": \"u1\"}")).isError(400, "\"user\"", "\"usr\"");
        }
    }

    @Test
    void unknownKeysAndMisspelledColumnsAreRefused() throws Exception {
        String start = "{\"instances\": [{\"a\": [1]}], ";
        try (Served served = serve("crossed")) {
            served.post("predict", start + "\"shared\": {\"b\": [3]}}").isError(400, "\"shared\"");
            served.post("predict", start + "\"top\": 3}").isError(400, "\"top\"");
            served.post("predict", start + "\"parameters\": {\"exclude\": [3]}}")
                    .isError(400, "\"parameters\"");
            assertThat(served.post("predict", start + "\"signature_name\": \"\", \"parameters\": {}, \"id\": \"7\"}")
                            .json()
                            .get("predictions"))
                    .hasSize(1);
            served.ask("predict", List.of("{\"a\": [1], \"bb\": [3]}"))
                    .isError(400, "Instance 0", "lacks the model's column \"b\"");
        }
    }
}
