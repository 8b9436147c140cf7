package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import dev.flinkps.cli.SharedData;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.sql.internal.ScalarScoring;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Features from events, on real logs and on a real broker. */
class FeaturesIT {
    private static final long START = 1_767_225_600_000L;
    private static final long MINUTE = 60_000;

    @TempDir
    Path folder;

    private final Random random = new Random(1);
    private int ids;

    @Test
    void countsAndRatesLiftLogisticOnKuaiRand() throws Exception {
        StringBuilder flags = new StringBuilder();
        for (String by : List.of("user", "video")) {
            for (String life : List.of("1h", "7d")) {
                flags.append(
                        " --features %s_n_%s,count=rows,by=%1$s_id,half-life=%2$s,%1$s_rate_%2$s,rate=is_click,by=%1$s_id,half-life=%2$s"
                                .formatted(by, life));
            }
        }
        JsonNode result = Run.jsonOf(
                "train --label is_click --ignore long_view,is_like,play_time_ms --time time --data %s --test %s --output %s"
                                .formatted(
                                        SharedData.file("kuairand/train.csv.gz"),
                                        SharedData.file("kuairand/test.csv.gz"),
                                        folder.resolve("model"))
                        + flags);

        assertThat(result.get("test_auc").asDouble()).isGreaterThan(0.74);
    }

    @Test
    void theLastItemsLiftTwoTowersOnToys() throws Exception {
        JsonNode result = Run.jsonOf(
                "train --model two-tower --time time --features had,last=20,of=item,by=user --top 10 --data %s --test %s --output %s"
                        .formatted(
                                SharedData.file("toys/train.csv.gz"),
                                SharedData.file("toys/test.csv.gz"),
                                folder.resolve("model")));

        assertThat(result.get("test_recall_at_10").asDouble()).isGreaterThan(0.095);
    }

    /** In the minutes from one up to another, in no order. */
    private List<String> records(int count, int from, int to, int weight) {
        return Stream.generate(() -> {
                    int item = random.nextInt(20);
                    return "{\"id\":\"i%d\",\"time\":%d,\"user\":\"u%d\",\"item\":\"v%d\",\"w\":%d,\"click\":%d}"
                            .formatted(
                                    ids++,
                                    START + from * MINUTE + random.nextLong((to - from) * MINUTE),
                                    random.nextInt(30),
                                    item,
                                    weight,
                                    random.nextInt(20) < item ? 1 : 0);
                })
                .limit(count)
                .toList();
    }

    private static void send(Broker broker, String topic, List<String> records) throws Exception {
        broker.send(IntStream.range(0, records.size())
                .mapToObj(at -> new ProducerRecord<String, String>(topic, at % 3, null, records.get(at)))
                .toList());
    }

    /** The stream's records have the weight 0, so the job scores them with the weights that the server has. Equal scores then mean equal features. */
    @Test
    void servingHasTheFeaturesOfTrainingThroughAKillAndARescale() throws Exception {
        Processes processes = new Processes(folder);
        Broker broker = Broker.shared();
        Files.write(folder.resolve("past.jsonl"), records(3000, 0, 30, 1));
        Files.writeString(folder.resolve("job.yaml"), """
                format: json
                id: id
                weight: w
                time: time
                cross: [user:item_rate]
                features:
                  user_n: {count: rows, by: user, half-life: 5m}
                  item_rate: {rate: click, by: item, half-life: 10m}
                  liked: {last: 3, of: item, by: user, where: click}
                """);
        Run.jsonOf("train --config %s/job.yaml --data %<s/past.jsonl --output %<s/base".formatted(folder));
        String train =
                "train --json --config job.yaml --warm-start base --output model --out-of-order 4m --checkpoint-interval 1s --publish-every 1s --no-gate"
                        + " --data %s --predictions %s --publish %s --workers "
                                .formatted(
                                        broker.topic("features-in"),
                                        broker.topic("features-scores"),
                                        broker.topic("features-versions"));
        Map<String, Double> served = new HashMap<>();
        send(broker, "features-in", records(600, 30, 32, 0));
        Process job = processes.start(Processes.flinkPs(train + 2));
        try (Served server = Served.of(LiveModel.of(KafkaTopic.parse(broker.topic("features-versions"))))) {
            for (int minute = 32; minute < 44; minute += 4) {
                // These move the clock to the start of that minute. They have no keys, and so change no feature.
                long closing = START + (minute + 4) * MINUTE + 1;
                send(
                        broker,
                        "features-in",
                        Collections.nCopies(200, "{\"time\":%d,\"w\":0,\"click\":0,\"other\":1}".formatted(closing)));
                Process running = job;
                Await.until("the server has the features of minute " + minute, () -> {
                    assertThat(running.isAlive()).as(processes::err).isTrue();
                    return server.model().current().isPresent()
                            && server.model()
                                    .lookups("features")
                                    .time()
                                    .filter(time -> time.toEpochMilli() > closing - 4 * MINUTE - 1)
                                    .isPresent();
                });
                List<String> asked = records(40, minute, minute + 1, 0);
                JsonNode scores = server.ask("predict", asked).json().get("predictions");
                IntStream.range(0, asked.size())
                        .forEach(at -> served.put(
                                "i" + (ids - asked.size() + at), scores.get(at).asDouble()));
                List<String> all = new ArrayList<>(asked);
                all.addAll(records(600, minute + 1, minute + 4, 0));
                all.addAll(all.subList(30, 90));
                Collections.shuffle(all, random);
                send(broker, "features-in", all);
                if (minute == 36) {
                    job.destroyForcibly().waitFor();
                    job = processes.start(Processes.flinkPs(train + 3));
                }
            }
            send(
                    broker,
                    "features-in",
                    Collections.nCopies(
                            200, "{\"time\":%d,\"w\":0,\"click\":0,\"other\":1}".formatted(START + 49 * MINUTE)));
            Await.until("all are scored", () -> scoresIn(broker).size() >= ids - 3000);
            assertThat(server.get("/metrics").body()).containsPattern("flinkps_features_age_seconds [1-9]");
        } finally {
            job.destroyForcibly().waitFor();
        }

        assertThat(processes.err()).contains("Resuming from checkpoint");
        Map<String, Double> trained = scoresIn(broker);
        assertThat(trained).hasSize(ids - 3000);
        assertThat(served.values().stream().distinct().count()).isGreaterThan(100);
        assertThat(served.keySet().stream()
                        .filter(id -> Math.abs(trained.get(id) - served.get(id)) > 1e-6)
                        .map(id -> id + ": " + trained.get(id) + ", served " + served.get(id)))
                .isEmpty();
    }

    /** Of the records with an id. It fails if one came twice. */
    private static Map<String, Double> scoresIn(Broker broker) throws Exception {
        Map<String, Double> scores = new HashMap<>();
        for (ConsumerRecord<String, String> record : broker.committed("features-scores")) {
            if (record.key().startsWith("i")) {
                assertThat(scores.put(
                                record.key(),
                                new ObjectMapper()
                                        .readTree(record.value())
                                        .get("probability")
                                        .asDouble()))
                        .isNull();
            }
        }
        return scores;
    }

    @Test
    void exportNamesTheRowsOfFeaturesAndSqlLooksThemUp() throws Exception {
        Files.write(folder.resolve("past.jsonl"), records(1000, 0, 30, 1));
        Run.jsonOf(
                "train --id id --time time --features r,rate=click,by=item,liked,last=2,of=item,by=user,where=click --data %s/past.jsonl --output %<s/model"
                        .formatted(folder));
        RecordScorer scorer = RecordScorer.open(folder.resolve("model"));

        assertThat(Run.jsonOf("export --model-dir %s/model --output %<s/rows.csv".formatted(folder))
                        .get("unnamed_rows")
                        .asInt())
                .isLessThanOrEqualTo(1);
        try (ScalarScoring sql = new ScalarScoring()) {
            assertThat((Float) sql.apply(
                            folder.resolve("model").toString(),
                            new Object[] {"user", "u1", "item", "v19", "w", 1},
                            ScalarScoring::scoreOf))
                    .isEqualTo(scorer.score("{\"user\": \"u1\", \"item\": \"v19\", \"w\": 1}"))
                    .isNotEqualTo(scorer.score("{\"user\": \"u1\", \"item\": \"v19\", \"w\": 1, \"r\": 0.1}"));
        }
    }

    private static String had(long time, int user, int item) {
        return "{\"time\":%d,\"user\":\"u%d\",\"item\":\"v%d\"}".formatted(time, user, item);
    }

    /** Each user keeps to one of two shelves. The default checkpoints are ten seconds apart, and nothing else happens in the topic. */
    @Test
    void aClickChangesTheNextRecommendation() throws Exception {
        Processes processes = new Processes(folder);
        Broker broker = Broker.shared();
        Files.write(
                folder.resolve("past.jsonl"),
                IntStream.range(0, 4000)
                        .mapToObj(at -> had(START + at * 1000L, at % 400, at % 2 * 50 + random.nextInt(50)))
                        .toList());
        String spec =
                "train --model two-tower --rank 8 --time time --step 1s --features had,last=5,of=item,by=user --publish %s/versions"
                        .formatted(folder);
        Run.jsonOf(spec + " --data %s/past.jsonl --output %<s/base".formatted(folder));
        Process job = processes.start(Processes.flinkPs(
                spec + " --format json --warm-start base --output model --overwrite --publish-every 1h --data "
                        + broker.topic("features-live")));
        try (Served server = Served.of(
                LiveModel.at(folder.resolve("versions").toString()),
                folder.resolve("past.jsonl").toString())) {
            Await.until("the job follows the present", () -> {
                assertThat(job.isAlive()).as(processes::err).isTrue();
                send(broker, "features-live", Collections.nCopies(3, had(System.currentTimeMillis(), 0, 0)));
                return server.model()
                        .lookups("features")
                        .time()
                        .orElseThrow()
                        // While records trickle in, a partition's time moves only with every 15th.
                        .isAfter(Instant.now().minusSeconds(10));
            });
            for (int shelf = 0; shelf < 2; shelf++) {
                List<String> user = List.of("\"u" + (1000 + shelf) + "\"");
                JsonNode before = server.ask("recommend", user).json().at("/predictions/0");
                Instant clicked = Instant.now();
                send(broker, "features-live", List.of(had(clicked.toEpochMilli(), 1000 + shelf, 50 * shelf + 7)));
                Await.until(
                        "the list has changed",
                        () -> !server.ask("recommend", user)
                                .json()
                                .at("/predictions/0")
                                .equals(before));
                System.out.println("From a click to its recommendation: " + Duration.between(clicked, Instant.now()));

                int own = shelf;
                assertThat(server.ask("recommend", user).json().findValuesAsText("item"))
                        .hasSize(10)
                        .doesNotContain("v" + (50 * shelf + 7))
                        .allMatch(item -> Integer.parseInt(item.substring(1)) / 50 == own);
            }
        } finally {
            job.destroyForcibly().waitFor();
        }
    }
}
