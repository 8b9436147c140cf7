package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Impressions, clicks within minutes and orders within days, on three topics of a real broker. */
class TwoFeedsIT {
    private static final int ROWS = 60_000;
    private static final long START = 1_767_225_600_000L;
    private static final long STEP = 12_000;
    private static final long CLICK_WINDOW = Duration.ofMinutes(10).toMillis();
    private static final long ORDER_WINDOW = Duration.ofDays(3).toMillis();

    @TempDir
    Path folder;

    private record Sent(long arrival, ProducerRecord<String, String> record) {}

    private final Random random = new Random(1);
    private final List<Sent> sent = new ArrayList<>();

    /** What an offline join gives, by head and id. */
    private final Map<String, Float> labels = new TreeMap<>();

    private final Map<String, Integer> positives = new TreeMap<>();
    private final Map<String, Integer> late = new TreeMap<>();

    /** Up to a minute out of order, and one in twenty twice. */
    private void add(String topic, int id, long time, String more) {
        for (int copies = random.nextInt(20) == 0 ? 2 : 1; copies > 0; copies--) {
            sent.add(new Sent(
                    time + random.nextInt(60_000),
                    new ProducerRecord<>(
                            topic,
                            random.nextInt(3),
                            null,
                            "{\"id\":\"i%d\",\"time\":%d%s}".formatted(id, time, more))));
        }
    }

    private void label(String head, int id, float value, long window, double meanDelay) {
        long delay = (long) (-meanDelay * Math.log(1 - random.nextDouble()));
        if (value > 0) {
            add("heads-" + head, id, START + id * STEP + delay, head.equals("spend") ? ",\"amount\":" + value : "");
            (delay <= window ? positives : late).merge(head, 1, Integer::sum);
        }
        labels.put(head + " i" + id, delay <= window ? value : 0);
    }

    private void generate() throws IOException {
        List<String> joined = new ArrayList<>();
        for (int id = 0; id < ROWS; id++) {
            int shop = random.nextInt(4);
            int item = random.nextInt(40);
            String features = ",\"shop\":\"s" + shop + "\",\"item\":\"a" + item + "\"";
            add("heads-shown", id, START + id * STEP, features);
            boolean click = random.nextDouble() < 0.15 * (shop + 1);
            label("click", id, click ? 1 : 0, CLICK_WINDOW, CLICK_WINDOW / 4.0);
            label(
                    "spend",
                    id,
                    click && random.nextDouble() < 0.6
                            ? (float) Math.rint((10 + item) * Math.exp(0.7 * random.nextGaussian()))
                            : 0,
                    ORDER_WINDOW,
                    ORDER_WINDOW / 5.0);
            joined.add("{\"click\":" + labels.get("click i" + id) + ",\"amount\":" + labels.get("spend i" + id)
                    + features + "}");
        }
        Files.write(folder.resolve("joined.jsonl"), joined);
        sent.sort(Comparator.comparingLong(Sent::arrival));
    }

    private void send(Broker broker, long from, long to) throws Exception {
        broker.send(sent.stream()
                .filter(one -> one.arrival >= from && one.arrival < to)
                .map(Sent::record)
                .toList());
    }

    /** The label of each prediction, by head and id. It fails if one came twice. */
    private static Map<String, Float> learned(Broker broker) throws IOException {
        ObjectMapper json = new ObjectMapper();
        Map<String, Float> learned = new TreeMap<>();
        for (ConsumerRecord<String, String> record : broker.committed("heads-scores")) {
            JsonNode heads = json.readTree(record.value()).get("heads");
            assertThat(heads.at("/spend/value").floatValue()).isNotNegative();
            String head = heads.get("click").has("label") ? "click" : "spend";
            assertThat(learned.put(head + " " + record.key(), (float)
                            heads.get(head).path("label").asDouble(Double.NaN)))
                    .isNull();
        }
        return learned;
    }

    /** Of what was predicted for each impression just before its orders were learned. */
    private static double meanOfAmounts(Broker broker) throws IOException {
        ObjectMapper json = new ObjectMapper();
        double sum = 0;
        for (ConsumerRecord<String, String> record : broker.committed("heads-scores")) {
            JsonNode heads = json.readTree(record.value()).get("heads");
            sum += heads.get("click").has("label")
                    ? 0
                    : heads.at("/spend/value").asDouble();
        }
        return sum / ROWS;
    }

    @Test
    void eachHeadLearnsTheOfflineJoinThroughAKillAndARescale() throws Exception {
        Processes processes = new Processes(folder);
        Broker broker = Broker.shared();
        generate();
        Files.writeString(folder.resolve("job.yaml"), """
        data: %s
        format: json
        id: id
        time: time
        model: dcn
        hidden: [16, 8]
        heads:
          click: {labels: %s, window: 10m}
          spend: {labels: %s, window: 3d, label: amount, kind: amount, given: click}
        predictions: %s
        output: model
        checkpoint-interval: 1s
        """.formatted(
                        broker.topic("heads-shown"),
                        broker.topic("heads-click"),
                        broker.topic("heads-spend"),
                        broker.topic("heads-scores")));
        long twoDays = START + Duration.ofDays(2).toMillis();
        long sixDays = START + Duration.ofDays(6).toMillis();
        send(broker, 0, twoDays);

        Process first = processes.start(Processes.flinkPs("train --json --config job.yaml --workers 2"));
        try {
            Await.until("the clicks of two days are learned", () -> {
                assertThat(first.isAlive()).as(processes::err).isTrue();
                return broker.committed("heads-scores").size() > 14_000;
            });
            assertThat(learned(broker).keySet())
                    .as("no order's window has ended")
                    .allMatch(key -> key.startsWith("click"));
            send(broker, twoDays, sixDays);
            Await.until("some orders are learned", () -> learned(broker).containsKey("spend i0"));
        } finally {
            first.destroyForcibly().waitFor();
        }
        send(broker, sixDays, Long.MAX_VALUE);
        // A single record does not move a clock so far. Repeats do, and count as one impression.
        String last = "{\"id\":\"last\",\"amount\":1,\"time\":"
                + (START + Duration.ofDays(20).toMillis()) + "}";
        broker.send(Stream.of("heads-shown", "heads-click", "heads-spend")
                .flatMap(topic -> IntStream.range(0, 900)
                        .mapToObj(i -> new ProducerRecord<String, String>(topic, i % 3, null, last)))
                .toList());
        Process second = processes.start(Processes.flinkPs("train --json --config job.yaml --workers 3 --servers 3"));
        try {
            Await.until("all are learned", () -> {
                assertThat(second.isAlive()).as(processes::err).isTrue();
                return broker.committed("heads-scores").size() >= 2 * ROWS;
            });
            second.toHandle().destroy();
            second.waitFor();
        } finally {
            second.destroyForcibly();
        }

        assertThat(processes.err()).contains("Resuming from checkpoint");
        Map<String, Float> learned = learned(broker);
        // Until a worker has seen three amounts, it cannot tell an absurd one, and only scores them.
        List<String> untrusted = learned.keySet().stream()
                .filter(key -> learned.get(key).isNaN())
                .toList();
        assertThat(untrusted)
                .hasSizeLessThanOrEqualTo(2 * 2)
                .allMatch(key -> key.startsWith("spend") && labels.get(key) > 0);
        untrusted.forEach(key -> learned.put(key, labels.get(key)));
        assertThat(learned).isEqualTo(labels);
        JsonNode result =
                new ObjectMapper().readTree(folder.resolve("out").toFile()).get("heads");
        for (String head : List.of("click", "spend")) {
            assertThat(Stream.of("examples", "positives", "negatives", "late_labels")
                            .map(name -> result.get(head).get(name).asInt()))
                    .containsExactly(ROWS, positives.get(head), ROWS - positives.get(head), late.get(head));
        }
        double truth = labels.entrySet().stream()
                .filter(label -> label.getKey().startsWith("spend"))
                .mapToDouble(Map.Entry::getValue)
                .average()
                .orElseThrow();
        double predicted = meanOfAmounts(broker);
        double saved = Run.jsonOf("evaluate --model-dir %s/model --data %<s/joined.jsonl".formatted(folder))
                .at("/heads/spend/mean_score")
                .asDouble();
        System.out.printf(
                "Mean amount: truth %.3f, predicted %.3f, by the saved model %.3f%n", truth, predicted, saved);
        assertThat(predicted).isCloseTo(truth, withinPercentage(5));
        // The last model follows its last few thousand impressions, whose mean has a deviation of 5% by chance.
        assertThat(saved).isCloseTo(truth, withinPercentage(20));
    }
}
