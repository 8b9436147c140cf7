package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The model ignores the items, so that only their features from events can tell the good ones. */
class FeaturesTest {
    private static final String HEADER = "time,user,item,click";
    private static final long START = 1_700_000_040L;
    private static final int ROWS = 6000;
    private static final int LEARNED = 5003;

    @TempDir
    static Path folder;

    private static List<String> log;
    private static JsonNode trained;

    /** The features of the whole log, by line. */
    private static List<String> withFeatures;

    private static Path write(String name, String header, List<String> lines) throws IOException {
        return Files.write(
                folder.resolve(name),
                Stream.concat(Stream.of(header), lines.stream()).toList());
    }

    private static Run run(String command) {
        return Run.of(command.replace("~", folder + "/"));
    }

    private static List<String> scores(String data) {
        Run run = run("predict --model-dir ~model --data ~" + data);
        assertThat(run.code()).as(run.err()).isZero();
        return run.out().lines().toList();
    }

    @BeforeAll
    static void train() throws IOException {
        Random random = new Random(1);
        log = IntStream.range(0, ROWS)
                .mapToObj(row -> {
                    int item = random.nextInt(30);
                    return (START + 7L * row) + ",u" + random.nextInt(50) + ",v" + item + ","
                            + (random.nextInt(30) < item ? 1 : 0);
                })
                .toList();
        write("all.csv", HEADER, log);
        write("train.csv", HEADER, log.subList(0, LEARNED));
        write("test.csv", HEADER, log.subList(LEARNED, ROWS));
        Files.writeString(folder.resolve("job.yaml"), """
                time: time
                ignore: item
                features:
                  item_rate: {rate: click, by: item, half-life: 2h}
                  seen: {count: rows, by: [user, item], half-life: 1h}
                  liked: {last: 2, of: item, by: user, where: click}
                """);
        trained = run("train --json --config ~job.yaml --data ~train.csv --test ~test.csv --output ~model")
                .json();
        run("features --json --config ~job.yaml --data ~all.csv --workers 3 --output ~all-features.csv")
                .json();
        withFeatures = Files.readAllLines(folder.resolve("all-features.csv"));
    }

    private static double lossOn(String data) throws IOException {
        return run("evaluate --json --model-dir ~model --data ~" + data)
                .json()
                .get("logloss")
                .asDouble();
    }

    @Test
    void aTestIsRolledForwardAsIfItWentOnFromTheTraining() throws IOException {
        write("given.csv", withFeatures.get(0), withFeatures.subList(1 + LEARNED, 1 + ROWS));

        assertThat(withFeatures.get(0)).isEqualTo(HEADER + ",item_rate,seen,liked");
        assertThat(trained.get("test_auc").asDouble()).isGreaterThan(0.78);
        assertThat(trained.get("test_logloss").asDouble())
                .isEqualTo(lossOn("test.csv"), within(1e-9))
                .isEqualTo(lossOn("given.csv"), within(1e-9));
    }

    @Test
    void theTrainingDataIsJudgedWithoutItsFuture() throws IOException {
        write("early.csv", HEADER, log.subList(100, 400));
        write("early-given.csv", withFeatures.get(0), withFeatures.subList(101, 401));

        assertThat(lossOn("early.csv")).isEqualTo(lossOn("early-given.csv"), within(1e-9));
        for (String command : List.of("predict", "explain")) {
            Run refused = run(command + " --model-dir ~model --data ~early.csv");
            refused.isRefused("older than the latest events");
            assertThat(refused.out()).isEmpty();
        }
    }

    @Test
    void idsAloneGetTheFeaturesOfTheirStep() throws IOException {
        // These are in the last step of the training data.
        write("ids.csv", HEADER, log.subList(LEARNED, LEARNED + 2));
        write("ids-given.csv", withFeatures.get(0), withFeatures.subList(1 + LEARNED, 3 + LEARNED));
        RecordScorer scorer = RecordScorer.open(folder.resolve("model"));

        assertThat(scores("ids.csv")).isEqualTo(scores("ids-given.csv"));
        assertThat(scorer.score(log.get(LEARNED)))
                .isEqualTo(Float.valueOf(scores("ids.csv").get(0)));
        assertThat(scorer.explain(log.get(LEARNED)).contributions()).containsKey("item_rate");
    }

    @Test
    void aValueOfTheRequestWinsAndTheOthersDecayToItsTime() throws IOException {
        RecordScorer scorer = RecordScorer.open(folder.resolve("model"));
        String good = "{\"user\": \"u1\", \"item\": \"v29\"";

        assertThat(scorer.score(good + "}"))
                .isGreaterThan(0.75f)
                .isEqualTo(scorer.score(good + ", \"item_rate\": null}"));
        assertThat(scorer.score(good + ", \"item_rate\": 0.05}")).isLessThan(0.4f);
        assertThat(scorer.explain(good + "}").contributions().keySet()).anyMatch(name -> name.startsWith("liked="));
        assertThat(scorer.explain(good + ", \"liked\": []}").contributions().keySet())
                .noneMatch(name -> name.startsWith("liked="));
        assertThat(scorer.explain(good + ", \"time\": \"2024-06-01T00:00:00Z\"}")
                        .contributions())
                .containsKey("seen is 0");
    }

    @Test
    void aScorerWithoutTheFeaturesRefusesToGuess() throws IOException {
        Model model = Model.open(folder.resolve("model"));
        write("no-item.csv", "user", List.of("u1"));

        assertThatThrownBy(() ->
                        RecordScorer.of(model.properties(), model.view()).score("{\"user\": \"u1\", \"item\": \"v2\"}"))
                .hasMessageContaining("item_rate");
        run("predict --model-dir ~model --data ~no-item.csv").isRefused("\"item\"");
    }

    @Test
    void aWarmStartGoesOnFromTheFeaturesAndAStrayDateDoesNotAgeThem() throws IOException {
        List<String> later = new ArrayList<>(log.subList(LEARNED, ROWS));
        later.add(500, "1750000000,u1,v29,0");
        write("later.csv", HEADER, later);
        run("train --json --warm-start ~model --data ~later.csv --output ~warm").json();
        run("train --json --config ~job.yaml --data ~all.csv --output ~whole").json();

        String asked = "{\"user\": \"u1\", \"item\": \"v29\"}";
        assertThat(RecordScorer.open(folder.resolve("warm")).exampleOf(asked))
                .isEqualTo(RecordScorer.open(folder.resolve("whole")).exampleOf(asked));
    }

    @Test
    void aJoinOfFilesSavesTheFeaturesThatTheCommandWrites() throws IOException {
        List<String> shown = new ArrayList<>();
        List<String> clicks = new ArrayList<>();
        for (int row = ROWS - 1; row >= 0; row--) {
            shown.add("i" + row + "," + log.get(row).replaceFirst(",.$", ""));
            if (log.get(row).endsWith("1")) {
                clicks.add("i" + row + "," + (START + 7L * row + row % 100));
            }
        }
        write("shown.csv", "id,time,user,item", shown);
        write("clicks.csv", "id,time", clicks);
        String join = " --json --config ~job.yaml --data ~shown.csv --labels ~clicks.csv --id id --label-window 2m";
        run("train --output ~joined" + join).json();
        shown.add("asked," + (START + 7L * ROWS + 600) + ",u1,v29");
        write("shown.csv", "id,time,user,item", shown);
        run("features --output ~joined.jsonl" + join).json();
        RecordScorer scorer = RecordScorer.open(folder.resolve("joined"));
        String written = Files.readAllLines(folder.resolve("joined.jsonl")).get(ROWS);

        assertThat(written).contains("item_rate", "liked");
        assertThat(scorer.exampleOf(shown.get(ROWS))).isEqualTo(scorer.exampleOf(written));
    }

    @Test
    void aWatchedFolderResumesWithAFeatureMoreAndOneLess() throws IOException {
        Files.createDirectory(folder.resolve("in"));
        write("in/1.csv", HEADER, log.subList(0, 3000));
        String train =
                "train --json --watch --data ~in --time time --ignore item --stop-after 4s --output ~online --features r,rate=click,by=item,";
        run(train + "n,count=rows,by=user").json();
        write("in/2.csv", HEADER, log.subList(3000, ROWS));
        Run resumed = run(train + "m,count=click,by=user --resume --workers 3");

        assertThat(resumed.json().get("late_events").asInt()).isZero();
        assertThat(resumed.err()).contains("\"n\" is dropped", "\"m\" is new");
        assertThat(RecordScorer.open(folder.resolve("online"))
                        .explain("{\"user\": \"u1\", \"item\": \"v29\"}")
                        .contributions()
                        .keySet())
                .contains("r", "m")
                .noneMatch(name -> name.startsWith("n"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "--features n,count=rows,by=user; need --time",
                "--time when --features n,count=rows,by=user; \"when\"",
                "--time time --features n,count=rows,by=usr; needs the column \"usr\"",
                "--time time --features n,sum=price,by=user; needs the column \"price\"",
                "--time time --features n,count=rows,by=user,where=tab=1; needs the column \"tab\"",
                "--time time --features n,count=rows,by=user,where=item=v1&user=u1; one comparison",
                "--time time --features n,count=rows; needs \"by\"",
                "--time time --features n,last=3,by=user; needs \"of\"",
                "--time time --features n,count=rows,sum=click,by=user; one of count",
                "--time time --features n,count=rows,by=user,half-life=soon; a time such as",
                "--time time --features item,count=rows,by=user; name of a column",
                "--time time --features n,count=rows,by=click; give that away",
                "--time time --features n,sum=item,by=user; train.csv:2",
                "--step 1s; needs --features"
            })
    void aWrongSpecIsRefused(String flags, String cause) {
        run("train --data ~train.csv --output ~refused " + flags).isRefused(cause);
        assertThat(folder.resolve("refused")).doesNotExist();
    }
}
