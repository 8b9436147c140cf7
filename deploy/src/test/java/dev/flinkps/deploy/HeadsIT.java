package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.cli.Run;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One model with a history and four heads, in every way of scoring. */
class HeadsIT {
    private static final List<String> HEADS = List.of("click", "spend", "seconds", "shelf");
    private static final String RECORD = "{\"item\": 7, \"seen\": [3, 12, 17]}";

    @TempDir
    static Path folder;

    private static JsonNode trained;

    /** An item's kind is its last digit. It is mostly clicked if one of its kind was seen. */
    @BeforeAll
    static void train() throws IOException {
        Random random = new Random(1);
        List<String> rows = new ArrayList<>(List.of("item,seen,click,spend,seconds,shelf"));
        for (int row = 0; row < 20_000; row++) {
            int item = 1 + random.nextInt(50);
            int[] seen = random.ints(random.nextInt(7), 1, 51).toArray();
            boolean click =
                    random.nextDouble() < (Arrays.stream(seen).anyMatch(other -> other % 10 == item % 10) ? 0.8 : 0.1);
            rows.add(item + "," + Arrays.stream(seen).mapToObj(String::valueOf).collect(Collectors.joining("|")) + ","
                    + (click ? 1 : 0) + "," + (click && random.nextBoolean() ? item : 0) + ","
                    + (click ? 100 + item : "") + ","
                    + List.of("top", "low", "mid").get(item % 3));
        }
        Files.write(folder.resolve("log.csv"), rows);
        Files.write(folder.resolve("gate.csv"), rows.subList(0, 500));
        Files.writeString(folder.resolve("asked.jsonl"), RECORD + "\n");
        Files.writeString(folder.resolve("job.yaml"), """
        data: %s/log.csv
        model: dcn
        hidden: [16, 8]
        epochs: 4
        sequence: {seen: item}
        heads:
          click:
          spend: {given: click}
          seconds: {weight: 0.5}
          shelf: {classes: [top, mid, low]}
        """.formatted(folder));
        trained = Run.jsonOf(
                "train --config %s/job.yaml --output %<s/model --test %<s/log.csv --report %<s/report.html --publish %<s/versions --gate-data %<s/gate.csv"
                        .formatted(folder));
    }

    private static List<String> predicted(String model, String options) {
        Run run = Run.of("predict --model-dir %s/%s --data %1$s/asked.jsonl".formatted(folder, model) + options);
        assertThat(run.code()).as(run.err()).isZero();
        return run.out().lines().toList();
    }

    @Test
    void trainingEvaluateAndTheReportJudgeEachHead() throws IOException {
        JsonNode judged = Run.jsonOf("evaluate --model-dir %s/model --data %<s/log.csv".formatted(folder))
                .get("heads");

        assertThat(judged.fieldNames()).toIterable().isEqualTo(HEADS);
        assertThat(judged.at("/click/auc").asDouble())
                .isGreaterThan(0.8)
                .isEqualTo(trained.at("/heads/click/test_auc").asDouble());
        assertThat(judged.at("/spend/mean_score").asDouble())
                .isCloseTo(judged.at("/spend/mean_label").asDouble(), withinPercentage(10));
        assertThat(judged.at("/seconds/rmse").asDouble())
                .isLessThan(judged.at("/seconds/constant_rmse").asDouble() / 3);
        assertThat(judged.at("/seconds/examples").asInt() * 4)
                .isEqualTo(trained.at("/heads/seconds/examples").asInt());
        assertThat(judged.at("/shelf/accuracy").asDouble()).isEqualTo(1);
        assertThat(Files.readString(folder.resolve("report.html")))
                .contains(HEADS.stream().map(head -> "Head " + head).toList());
    }

    @Test
    void predictJavaAndHttpGiveTheSameScoresByName() throws Exception {
        List<String> lines = predicted("model", " --header");
        String[] scores = lines.get(1).split("\t", -1);

        assertThat(lines.get(0)).isEqualTo(String.join("\t", HEADS));
        assertThat(scores[3]).isEqualTo("low");
        assertThat(predicted("versions", "")).containsExactly(lines.get(1));
        assertThat(predicted("model", " --head spend")).containsExactly(scores[1]);
        assertThat(RecordScorer.open(folder.resolve("model")).scoreHeads(RECORD))
                .containsExactly(
                        Map.entry("click", Float.valueOf(scores[0])),
                        Map.entry("spend", Float.valueOf(scores[1])),
                        Map.entry("seconds", Float.valueOf(scores[2])),
                        Map.entry("shelf", 2f));
        try (Served served = Served.of(LiveModel.at(folder.resolve("model").toString()))) {
            assertThat(served.ask("predict", List.of(RECORD)).body())
                    .contains("[{\"click\":%s,\"spend\":%s,\"seconds\":%s,\"shelf\":\"%s\"}]"
                            .formatted((Object[]) scores));
            assertThat(served.post("predict", "{\"inputs\": {\"item\": [7], \"seen\": [[3, 12, 17]]}}")
                            .body())
                    .contains("{\"click\":[%s],\"spend\":[%s],".formatted(scores[0], scores[1]));
            assertThat(served.ask("explain", List.of(RECORD))
                            .json()
                            .at("/explanations/0")
                            .fieldNames())
                    .toIterable()
                    .isEqualTo(HEADS);
        }
    }

    @Test
    void explainNamesTheElementThatMattered() throws IOException {
        JsonNode parts = Run.jsonOf("explain --model-dir %s/model --data %<s/asked.jsonl".formatted(folder))
                .at("/heads/click/contributions");

        assertThat(parts.fieldNames()).toIterable().containsExactly("item=7", "seen=3", "seen=12", "seen=17");
        assertThat(parts.get("seen=17").asDouble())
                .isGreaterThan(1)
                .isGreaterThan(parts.get("seen=3").asDouble() + 1)
                .isGreaterThan(parts.get("seen=12").asDouble() + 1);
    }

    @Test
    void anEmptyHistoryAndOneOfUnknownItemsScoreAlike() throws IOException {
        RecordScorer click = RecordScorer.open(folder.resolve("model")).head("click");

        assertThat(click.score("{\"item\": 7, \"seen\": [900, 901]}"))
                .isEqualTo(click.score("{\"item\": 7, \"seen\": []}"))
                .isBetween(0.05f, 0.3f);
        assertThatThrownBy(() -> click.score("{\"item\": 7, \"history\": [17]}"))
                .hasMessageContaining("lacks the model's column \"seen\"");
    }

    @Test
    void thePrintedSpecTrainsTheSameModelAndAWarmStartKeepsTheHeads() throws IOException {
        Path again = Files.writeString(
                folder.resolve("again.yaml"),
                Run.of("inspect --config", folder.resolve("model")).out());

        assertThat(Run.jsonOf("train --config " + again + " --output " + folder + "/again")
                        .get("model_sha256"))
                .isEqualTo(trained.get("model_sha256"));
        String warm = "train --data %s/log.csv --warm-start %<s/model --epochs 1 --output %<s/warm".formatted(folder);
        Run.of(warm + " --label click,spend").isRefused("Only their weights and their feeds can change");
        assertThat(Run.jsonOf(warm).at("/heads/click/progressive_logloss").asDouble())
                .isLessThan(trained.at("/heads/click/progressive_logloss").asDouble());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "--label click,clack;has no column \"clack\"",
                "--label click,click;twice",
                "--label click --heads spend;not both",
                "--label click,spend --model softmax;are for logistic",
                "--label click,spend --negative-rate 0.5;takes no",
                "--label click,spend --positive 1;under each of the",
                "--heads spend,given=click,click;a binary head before it",
                "--heads seconds,click,given=seconds;a binary head before it",
                "--heads click,spend,kind=binary;its kind or its classes",
                "--heads click,weight=0;from 0.001 to 1000",
                "--heads click,spend --feeds click,window=1m;needs its labels",
                "--label click --sequence seen:item;are for deepfm, dcn and two-tower",
                "--label click --model dcn --pooling places;needs --sequence",
                "--label click --model dcn --sequence seen:item --ranks seen:4;name the column that owns them",
                "--label click --model dcn --sequence item:seen,seen:item;one other column"
            })
    void contradictionsAreRefusedBeforeTheJobStarts(String options, String cause) {
        Run.of("train --data %s/log.csv --output %<s/refused ".formatted(folder) + options)
                .isRefused(cause);
        assertThat(folder.resolve("refused")).doesNotExist();
    }
}
