package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import dev.flinkps.cli.internal.served.Challenger;
import dev.flinkps.cli.internal.served.Problems;
import dev.flinkps.cli.internal.served.ServedModels;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.internal.items.CatalogueFiles;
import dev.flinkps.ml.internal.items.CatalogueSource;
import dev.flinkps.ml.internal.items.CatalogueTopic;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A shop of 120 items on four shelves. Each user keeps to one shelf, and clicks and buys cheap items. */
class RecommenderIT {
    private static final int ITEMS = 120;
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String USER =
            "\"user\": \"u1\", \"city\": \"Bern\", \"seen\": [1, 5, 9, 13, 17, 21, 25, 29, 33, 37, 41, 45]";

    @TempDir
    static Path folder;

    private final List<String> warnings = new CopyOnWriteArrayList<>();

    private static String columnsOf(int item) {
        return "\"item\": %d, \"shelf\": \"s%d\", \"price\": %d.5".formatted(item, item % 4, item % 7);
    }

    private static List<String> log(int rows) {
        Random random = new Random(1);
        return IntStream.range(0, rows)
                .mapToObj(row -> {
                    int item = 4 * random.nextInt(ITEMS / 4) + row % 4;
                    return "{\"user\": \"u%d\", \"city\": \"c%d\", \"seen\": %s, %s, \"click\": %d, \"buy\": %d}"
                            .formatted(
                                    row % 400,
                                    row % 3,
                                    random.ints(8, 0, ITEMS).boxed().toList(),
                                    columnsOf(item),
                                    random.nextInt(7) > item % 7 ? 1 : 0,
                                    random.nextInt(20) > 14 + item % 7 ? 1 : 0);
                })
                .toList();
    }

    @BeforeAll
    static void train() throws IOException {
        Files.write(folder.resolve("log.jsonl"), log(3000));
        String data = "train --rank 8 --data %s/log.jsonl --output %<s/".formatted(folder);
        Run.jsonOf(data + "find --model two-tower --epochs 3 --ignore click,buy,seen,city,price --item-columns shelf");
        Run.jsonOf(
                data
                        + "rank --model dcn --epochs 1 --hidden 16,8 --label click,buy --sequence seen:item --cross city:shelf");
        Run.jsonOf(data + "other --model fm --epochs 1 --label click,buy --ignore seen");
        Files.write(
                folder.resolve("items.jsonl"),
                IntStream.range(0, ITEMS)
                        .mapToObj(item -> "{" + columnsOf(item) + "}")
                        .toList());
    }

    private Served serve(Function<String, CatalogueSource> items, String towers, Challenger... challengers)
            throws Exception {
        Map<String, LiveModel> models = new LinkedHashMap<>();
        for (String name : List.of("model", "rank", "other")) {
            models.put(
                    name,
                    LiveModel.at(
                            name.equals("model") ? towers : folder.resolve(name).toString()));
        }
        return Served.with(
                models.values(),
                new ServedModels(
                        models,
                        new ServedModels.Settings(items, null, List.of(challengers), "user"),
                        new Problems(warnings::add)));
    }

    private Served serve(String catalogue, Challenger... challengers) throws Exception {
        return serve(
                column ->
                        new CatalogueFiles(folder.resolve(catalogue).toString(), CatalogueSource.Ids.of(null, column)),
                folder.resolve("find").toString(),
                challengers);
    }

    private static List<Integer> itemsFor(Served served, String keys) throws Exception {
        return served
                .post("recommend", "{\"instances\": [\"u9001\"], \"top\": 200, " + keys + "}")
                .json()
                .findValuesAsText("item")
                .stream()
                .map(Integer::valueOf)
                .toList();
    }

    private static List<Integer> all(IntPredicate passes) {
        return IntStream.range(0, ITEMS).filter(passes).boxed().toList();
    }

    private static JsonNode predicted(Served served, String model, String body) throws Exception {
        return served.postTo("/v1/models/" + model + ":predict", body).json();
    }

    @Test
    void aContextGivesTheScoresOfWholeRecords() throws Exception {
        List<String> own = IntStream.range(0, ITEMS)
                .mapToObj(item -> "{" + columnsOf(item) + "}")
                .toList();
        RecordScorer alone = RecordScorer.open(folder.resolve("rank"));
        try (Served served = serve("items.jsonl")) {
            JsonNode scores = predicted(served, "rank", "{\"context\": {" + USER + "}, \"instances\": " + own + "}")
                    .get("predictions");
            for (int item = 0; item < ITEMS; item++) {
                String whole = "{" + USER + ", " + columnsOf(item) + "}";
                assertThat(scores.get(item).get("buy").floatValue())
                        .isEqualTo(alone.scoreHeads(whole).get("buy"));
                assertThat(alone.withContext("{" + USER + "}").head("buy").explain(own.get(item)))
                        .isEqualTo(alone.head("buy").explain(whole));
            }
            served.postTo("/v1/models/rank:predict", "{\"context\": {\"item\": 1}, \"instances\": " + own + "}")
                    .isError(400, "\"item\" is given twice");
        }
    }

    @Test
    void filtersAndExclusionsLeaveJustTheirItems() throws Exception {
        try (Served served = serve("items.jsonl")) {
            assertThat(itemsFor(served, "\"filter\": {\"Shelf\": \"s1\"}, \"exclude\": [\"5\", 9]"))
                    .containsExactlyInAnyOrderElementsOf(all(item -> item % 4 == 1 && item != 5 && item != 9));
            assertThat(
                            itemsFor(
                                    served,
                                    "\"filter\": {\"shelf\": {\"not\": [\"s0\", \"s1\"]}, \"price\": {\"min\": 2, \"max\": 3.5}}"))
                    .containsExactlyInAnyOrderElementsOf(all(item -> item % 4 > 1 && (item % 7 == 2 || item % 7 == 3)));
            served.post("recommend", "{\"instances\": [\"u1\"], \"filter\": {\"shelve\": \"s1\"}}")
                    .isError(400, "\"shelve\"", "\"shelf\"");
            served.post("recommend", "{\"instances\": [{\"user\": \"u1\", \"exclude\": [5]}]}")
                    .isError(400, "exclude");
            served.post("recommend", "{\"instances\": [\"u1\"], \"filter\": {\"price\": {\"min\": 3, \"max\": 2}}}")
                    .isError(400, "min");
            served.post("recommend", "{\"instances\": [\"u1\"], \"rank\": \"rank\", \"candidates\": 2001}")
                    .isError(400, "to 2000");
        }
    }

    @Test
    void itRetrievesWithOneModelAndRanksWithAnother() throws Exception {
        String asked = "{\"instances\": [{" + USER + "}], ";
        try (Served served = serve("items.jsonl")) {
            RecordScorer ranker = RecordScorer.open(folder.resolve("rank"));
            Function<String, Float> score = item -> {
                Map<String, Float> heads =
                        ranker.scoreHeads("{" + USER + ", " + columnsOf(Integer.parseInt(item)) + "}");
                return (float) (heads.get("click") + 3.0 * heads.get("buy"));
            };
            List<String> retrieved =
                    served.post("recommend", asked + "\"top\": 20}").json().findValuesAsText("item");
            JsonNode ranked = served.post(
                            "recommend",
                            asked
                                    + "\"top\": 5, \"rank\": \"rank\", \"candidates\": 20, \"heads\": {\"click\": 1, \"buy\": 3}}")
                    .json();

            assertThat(retrieved)
                    .isEqualTo(Run.of("recommend --user u1 --top 20 --model-dir", folder.resolve("find"))
                            .out()
                            .lines()
                            .map(line -> line.split("\t", -1)[1])
                            .toList());
            assertThat(ranked.findValuesAsText("item"))
                    .isEqualTo(retrieved.stream()
                            .sorted(Comparator.comparing(score).reversed())
                            .limit(5)
                            .toList());
            assertThat(ranked.at("/predictions/0/0/score").floatValue())
                    .isEqualTo(score.apply(ranked.at("/predictions/0/0/item").asText()));
            assertThat(ranked.get("ranker_name").asText()).isEqualTo("rank");
            served.post("recommend", asked + "\"rank\": \"rank\"}").isError(400, "\"heads\"");
            served.post("recommend", "{\"instances\": [\"u1\"], \"rank\": \"rank\", \"heads\": \"buy\"}")
                    .isError(400, "lacks", "\"city\"");
        }
    }

    @Test
    void explorationPicksEachCandidateAsOftenAsItSays() throws Exception {
        try (Served served = serve("items.jsonl")) {
            JsonNode lists = served.post(
                            "recommend",
                            "{\"top\": 1, \"candidates\": 4, \"explore\": 0.4, \"seed\": 1, \"instances\": "
                                    + Collections.nCopies(500, "\"u1\"") + "}")
                    .json()
                    .get("predictions");
            Map<JsonNode, Long> counts =
                    lists.valueStream().collect(Collectors.groupingBy(list -> list.get(0), Collectors.counting()));

            assertThat(counts)
                    .hasSize(4)
                    .allSatisfy((pick, count) -> assertThat(count / 500.0)
                            .isCloseTo(pick.get("probability").asDouble(), within(0.05)));
        }
    }

    @Test
    void aChallengerGetsTheSameShareOfTheUsersOnEveryPath() throws Exception {
        List<String> users = IntStream.range(0, 400)
                .mapToObj(user -> "{\"user\": \"u" + user + "\", \"city\": \"c1\", \"seen\": []}")
                .toList();
        String body = "{\"context\": {" + columnsOf(3) + "}, \"instances\": " + users + "}";
        try (Served served = serve("items.jsonl", Challenger.parse("rank:other:0.25"))) {
            JsonNode mixed = predicted(served, "rank", body);
            List<String> names = mixed.get("answered_by").findValuesAsText("model_name");
            int challenged = names.indexOf("other");

            assertThat(Collections.frequency(names, "other")).isBetween(75, 125);
            assertThat(mixed.has("model_version")).isFalse();
            assertThat(mixed.at("/predictions/" + challenged))
                    .isEqualTo(predicted(served, "other", body).at("/predictions/" + challenged));
            assertThat(served.post(
                                    "recommend",
                                    "{\"top\": 1, \"candidates\": 2, \"rank\": \"rank\", \"heads\": \"buy\", \"instances\": "
                                            + users + "}")
                            .json()
                            .findValuesAsText("ranker_name"))
                    .isEqualTo(names);
        }
    }

    @Test
    void theV2ProtocolTakesColumnsAndWholeRecords() throws Exception {
        String record = "{\"user\": \"u1\", \"city\": \"c1\", \"seen\": [7, 8], " + columnsOf(3) + "}";
        try (Served served = serve("items.jsonl")) {
            JsonNode expected = predicted(served, "rank", "{\"instances\": [" + record + "]}")
                    .at("/predictions/0/buy");
            String byColumn = JSON.readTree(record)
                    .propertyStream()
                    .map(cell -> "{\"name\": \"%s\", \"data\": [%s], \"shape\": %s}"
                            .formatted(
                                    cell.getKey(),
                                    cell.getValue(),
                                    cell.getValue().isArray() ? "[1, 2]" : "[1]"))
                    .collect(Collectors.joining(","));
            String whole =
                    "{\"name\": \"records\", \"shape\": [1], \"data\": [" + JSON.writeValueAsString(record) + "]}";
            for (String inputs : List.of(byColumn, whole)) {
                JsonNode answer = served.postTo(
                                "/v2/models/rank/infer",
                                "{\"id\": \"7\", \"outputs\": [{\"name\": \"BUY\"}], \"inputs\": [" + inputs + "]}")
                        .json();
                assertThat(answer.get("outputs"))
                        .singleElement()
                        .satisfies(output -> assertThat(output.get("data")).containsExactly(expected));
                assertThat(answer.get("id").asText()).isEqualTo("7");
            }
            assertThat(served.get("/v2/models/rank").json().get("outputs").findValuesAsText("name"))
                    .containsExactly("click", "buy");
            served.postTo("/v2/models/rank/infer", "{\"inputs\": [" + whole.replace("[1]", "[2]") + "]}")
                    .isError(400, "do not fill its shape");
        }
    }

    @Test
    void aFileIsFollowedAndABadOneLeavesTheCatalogueAsItWas() throws Exception {
        Path file = Files.writeString(folder.resolve("live.csv"), "Item;Price\r\n1;1,5\r\n2;2,5\r\n");
        try (Served served = serve("live.csv")) {
            assertThat(itemsFor(served, "\"filter\": {\"price\": 1.5}")).containsExactly(1);

            Files.writeString(file, "item,price\n2,1.5\n999,1.5\n");
            Await.until(
                    "the file is read",
                    () -> Set.copyOf(itemsFor(served, "\"filter\": {\"price\": 1.5}"))
                            .equals(Set.of(2, 999)));

            Files.writeString(file, "item,price\n2,1.5\n2,7\n");
            Await.until("it is refused", () -> warnings.toString().contains("live.csv:3"));
            assertThat(itemsFor(served, "\"exclude\": []")).containsExactlyInAnyOrder(2, 999);

            Files.writeString(file, "3\n4\n");
            Await.until(
                    "a file without the prices is refused",
                    () -> warnings.toString().contains("\"price\""));
            assertThat(itemsFor(served, "\"exclude\": []")).containsExactlyInAnyOrder(2, 999);
        }
        try (Served served = serve("live.csv")) {
            assertThat(itemsFor(served, "\"exclude\": []")).containsExactlyInAnyOrder(3, 4);
        }
    }

    @Test
    void aModelFromKafkaKnowsItsItemsAndFollowsACatalogueTopic() throws Exception {
        Broker broker = Broker.shared();
        String views = broker.topic("shop-views");
        String versions = broker.topic("shop-versions");
        KafkaTopic catalogue = KafkaTopic.parse(broker.topic("shop-items"));
        broker.send(log(3000).stream()
                .map(line -> new ProducerRecord<String, String>("shop-views", line))
                .toList());
        broker.send(all(any -> true).stream()
                .map(item -> new ProducerRecord<>("shop-items", "" + item, "{" + columnsOf(item) + "}"))
                .toList());
        Run.jsonOf(
                "train --model two-tower --rank 8 --ignore click,buy,seen,city,price --item-columns shelf --format json --until-end --half-precision --data "
                        + views + " --publish " + versions
                        + " --publish %s/streamed-versions --output %<s/streamed".formatted(folder));

        assertThat(Run.of("recommend --user u1 --top 999 --model-dir", folder.resolve("streamed"))
                        .out())
                .hasLineCount(ITEMS);
        try (Served served = Served.of(LiveModel.of(KafkaTopic.parse(versions)))) {
            Await.until("it has a version", () -> served.get("/health/ready").status() == 200);
            assertThat(itemsFor(served, "\"exclude\": []")).containsExactlyInAnyOrderElementsOf(all(any -> true));
        }
        try (Served served = serve(
                column -> new CatalogueTopic(catalogue, CatalogueSource.Ids.of(null, column), warnings::add),
                folder.resolve("streamed-versions").toString())) {
            Callable<List<String>> best = () -> served.post("recommend", "{\"instances\": [\"u1\"], \"top\": 60}")
                    .json()
                    .findValuesAsText("item");
            String first = best.call().get(0);
            Instant sent = Instant.now();
            broker.send(List.of(
                    new ProducerRecord<>("shop-items", "new", "{\"shelf\": \"s1\"}"),
                    new ProducerRecord<>("shop-items", first, null)));

            Await.until(
                    "both have arrived",
                    () -> best.call().contains("new") && !best.call().contains(first));
            System.out.println(
                    "From a change of the catalogue to its recommendation: " + Duration.between(sent, Instant.now()));
        }
    }
}
