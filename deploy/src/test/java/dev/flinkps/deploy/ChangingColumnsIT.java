package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import dev.flinkps.deploy.Visits.Visit;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelView;
import dev.flinkps.table.Keys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams that are resumed with another spec, and what they say of their input's health. */
class ChangingColumnsIT {
    @TempDir
    Path folder;

    private static double logLoss(List<Visit> visits, List<Double> scores) {
        return IntStream.range(0, visits.size())
                .mapToDouble(at -> -Math.log(visits.get(at).click() ? scores.get(at) : 1 - scores.get(at)))
                .average()
                .orElseThrow();
    }

    private List<Double> scores(List<Visit> visits, String columns) throws IOException {
        return Visits.scores(folder.resolve("model"), Visits.write(folder.resolve("asked.jsonl"), visits, columns));
    }

    private String optionsFor(String topic) throws Exception {
        return "--data " + Broker.shared().topic(topic) + " --output " + folder.resolve("model") + " ";
    }

    @ParameterizedTest
    @ValueSource(strings = {"logistic", "dcn", "ffm"})
    void oneColumnIsAddedAndAUselessOneIsDropped(String model) throws Exception {
        List<Visit> visits = Visits.upTo(62_000);
        String topic = "changing-" + model;
        String options = optionsFor(topic) + "--id id --cross user:city --predictions "
                + Broker.shared().topic(topic + "-scores") + " --model " + model;
        Visits.send(topic, visits.subList(0, 40_000), "id,user,city,price,colour,click");
        Visits.trainUntil(40_000, options);
        List<Visit> next = visits.subList(40_000, 41_000);
        double before = logLoss(next, scores(next, "user,city,price,colour"));

        Visits.send(topic, next, "id,user,city,price,colour,slot,click");
        String changed = options + " --categorical slot --ignore colour";
        Run.of("train --stop-after 1s " + changed).isRefused("Pass --resume to go on with the changes");
        Run resumed = Visits.trainUntil(41_000, changed);
        assertThat(resumed.err())
                .containsOnlyOnce("The column \"colour\" is dropped.")
                .containsOnlyOnce("The column \"slot\" is added, as category.");
        assertThat(resumed.json().get("examples").asInt()).isEqualTo(41_000);
        Map<String, Double> progressive = new HashMap<>();
        for (ConsumerRecord<String, String> record : Broker.shared().committed(topic + "-scores")) {
            assertThat(progressive.put(
                            record.key(),
                            new ObjectMapper()
                                    .readTree(record.value())
                                    .get("probability")
                                    .asDouble()))
                    .isNull();
        }
        double after = logLoss(
                next,
                next.stream()
                        .map(visit -> progressive.get("i" + visit.number()))
                        .toList());

        assertThat(after).isLessThan(1.02 * before);

        Visits.send(topic, visits.subList(41_000, 60_000), "id,user,city,price,slot,click");
        assertThat(Visits.trainUntil(60_000, options).json().get("examples").asInt())
                .isEqualTo(60_000);
        List<Visit> test = visits.subList(60_000, 62_000);
        assertThat(logLoss(test, scores(test, "user,city,price,slot"))).isLessThan(0.93 * before);
        assertThat(scores(test, "user,city,price,slot,colour")).isEqualTo(scores(test, "user,city,price,slot"));
        if (model.equals("dcn")) {
            float[] fromSlot = new float[128 * 16];
            Model.open(folder.resolve("model")).view().read("layer1.grown1", new long[] {0}, fromSlot.length, fromSlot);
            assertThat(IntStream.range(0, fromSlot.length)
                            .filter(at -> Math.abs(fromSlot[at]) > 1e-3)
                            .count())
                    .as("weights from the new column into the first layer")
                    .isGreaterThan(1000);
        }
    }

    @Test
    void waitingImpressionsAndFeaturesOutliveNewCrossesAndHeads() throws Exception {
        Broker broker = Broker.shared();
        List<Visit> visits = Visits.upTo(24_000);
        String options = optionsFor("regrown-shown")
                + "--model deepfm --id id --time time --label-window 5m --out-of-order 1m --publish "
                + folder.resolve("versions") + " --publish-every 1s ";
        List<String> heads = List.of("click", "like", "again");
        for (String head : heads) {
            broker.topic("regrown-" + head);
        }
        ThrowingConsumer<List<Visit>, Exception> send = some -> {
            Visits.send("regrown-shown", some, "id,time,user,city,price,slot");
            for (String head : heads) {
                Visits.send(
                        "regrown-" + head,
                        some.stream()
                                .filter(visit -> head.equals("like") ? visit.like() : visit.click())
                                .toList(),
                        "id,time");
            }
        };
        UnaryOperator<String> feeds = names -> " --heads " + names + " --feeds "
                + Arrays.stream(names.split(",", -1))
                        .map(head -> head + ",labels=kafka://" + broker.address() + "/regrown-" + head)
                        .collect(Collectors.joining(","));
        send.accept(visits.subList(0, 12_000));
        Visits.trainUntilScored(
                new Processes(folder),
                "regrown-scores",
                18_000,
                options + "--ignore slot --cross seen:city --features seen,count=rows,by=user"
                        + feeds.apply("click,like"));

        send.accept(visits.subList(12_000, 24_000));
        String changed = options
                + "--categorical slot --ignore price --cross user:slot,seen:slot --features seen,count=rows,by=user,clicked,rate=click,by=user"
                + feeds.apply("click,again");
        Run resumed = Visits.trainUntilScored(new Processes(folder), "regrown-scores", 39_000, changed);
        assertThat(resumed.err())
                .contains(
                        "The head \"like\" is dropped.",
                        "The head \"again\" is added.",
                        "The cross \"seen:city\" is dropped.",
                        "The cross \"user:slot\" is added.",
                        "The column \"clicked\" is added, as number.");
        JsonNode result = resumed.json();
        assertThat(result.get("heads").fieldNames()).toIterable().containsExactly("click", "again");
        JsonNode click = result.at("/heads/click");
        assertThat(click.get("impressions").asInt())
                .isGreaterThan(23_000)
                .isEqualTo(click.get("examples").asInt()
                        + click.get("waiting_impressions").asInt());
        assertThat(click.get("positives").asLong())
                .isCloseTo(
                        visits.subList(0, click.get("examples").asInt()).stream()
                                .filter(Visit::click)
                                .count(),
                        within(2L));

        Path asked = Visits.write(folder.resolve("asked.jsonl"), visits.subList(0, 100), "user,city,slot");
        for (String model : List.of("model", "versions")) {
            assertThat(Run.of("predict --header --data", asked, "--model-dir", folder.resolve(model))
                            .out())
                    .startsWith("click\tagain\n")
                    .hasLineCount(101);
        }
        Run.of("train --resume " + changed.replace(feeds.apply("click,again"), feeds.apply("click,like")))
                .isRefused("Give head \"like\" a new name");
        Run.of("train --resume " + changed.replace("--categorical slot", "--numeric city"))
                .isRefused("Send it under a new name");
    }

    @Test
    void aVanishedColumnAndANewOneAreReportedAndOnlyAMapsNewEntriesAreLearned() throws Exception {
        List<Visit> visits = Visits.upTo(12_000);
        String options = optionsFor("health") + "--report " + folder.resolve("report.html");
        BiFunction<Visit, String, ProducerRecord<String, String>> recordOf = (visit, columns) -> new ProducerRecord<>(
                "health",
                visit.json(columns)
                        .replace(
                                "}",
                                ",\"tags\":{\"t" + (visit.number() < 6000 ? visit.colour() : 7 + visit.slot())
                                        + "\":\"x\"}}"));
        Broker.shared()
                .send(visits.subList(0, 6000).stream()
                        .map(visit -> recordOf.apply(visit, "user,price,click"))
                        .toList());
        assertThat(Visits.trainUntil(6000, options).err()).doesNotContain("Warning");

        Broker.shared()
                .send(visits.subList(6000, 12_000).stream()
                        .map(visit -> recordOf.apply(visit, "user,slot,click"))
                        .toList());
        Run later = Visits.trainUntil(12_000, options);
        assertThat(later.err())
                .contains(
                        "a new column \"slot\", which is not learned",
                        "of the latest examples lack the column \"price\"")
                .doesNotContain("column \"tags");
        assertThat(later.json().get("new_columns")).map(JsonNode::asText).containsExactly("slot");
        ModelView model = Model.open(folder.resolve("model")).view();
        assertThat(model.has("weights", Keys.of("slot=s0"))).isFalse();
        assertThat(model.has("weights", Keys.of("tags.t7=x"))).isTrue();
        assertThat(folder.resolve("report.html"))
                .content()
                .contains("Predicted over actual rate", "New column slot<td>in 6,000 records", "(vanished)");
    }
}
