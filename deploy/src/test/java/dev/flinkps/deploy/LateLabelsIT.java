package dev.flinkps.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.LongSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Impressions and clicks on two topics of a real broker. */
class LateLabelsIT {
    private static final int ROWS = 40_000;
    private static final long START = 1_767_225_600_000L;
    private static final long WINDOW = 600_000;
    private static final long STEP = 100;

    @TempDir
    Path folder;

    private record Sent(long arrival, ProducerRecord<String, String> record) {}

    private final List<Sent> sent = new ArrayList<>();
    private final Map<String, Integer> labels = new TreeMap<>();
    private final Random random = new Random(1);
    private int late;
    private int unmatched;

    /** Up to two minutes out of order, and one in ten twice. The third partition stays idle. */
    private void add(String topic, long time, String json) {
        for (int copies = random.nextInt(10) == 0 ? 2 : 1; copies > 0; copies--) {
            sent.add(new Sent(
                    time + random.nextInt(120_000), new ProducerRecord<>(topic, random.nextInt(2), null, json)));
        }
    }

    private void click(String id, long time) {
        add("late-clicks", time, "{\"id\":\"%s\",\"time\":\"%s\"}".formatted(id, Instant.ofEpochMilli(time)));
    }

    /** Also joins them offline. */
    private void splitIntoFeeds(List<String> log) throws IOException {
        List<String> joined = new ArrayList<>();
        for (int i = 0; i < log.size(); i++) {
            String features = log.get(i).substring(log.get(i).indexOf(','));
            long time = START + i * STEP;
            add("late-shown", time, "{\"id\":\"i" + i + "\",\"time\":" + time + features);
            long delay =
                    log.get(i).startsWith("{\"label\":1") ? (long) (-150_000 * Math.log(1 - random.nextDouble())) : -1;
            if (delay >= 0) {
                click("i" + i, time + delay);
            }
            late += delay > WINDOW ? 1 : 0;
            labels.put("i" + i, delay >= 0 && delay <= WINDOW ? 1 : 0);
            joined.add("{\"label\":" + labels.get("i" + i) + features);
            if (i % 200 == 0) {
                click("stranger" + i, time);
                unmatched++;
            }
        }
        Files.write(folder.resolve("joined.jsonl"), joined);
        sent.sort(Comparator.comparingLong(Sent::arrival));
    }

    private void send(Broker broker, int from, int to) throws Exception {
        broker.send(sent.subList(from, to).stream().map(Sent::record).toList());
    }

    @Test
    void theJoinIsTheOfflineOneThroughAKillAndARescale() throws Exception {
        Processes processes = new Processes(folder);
        Broker broker = Broker.shared();
        Run.jsonOf("generate --rows " + ROWS + " --output " + folder.resolve("log.jsonl"));
        Run.jsonOf("generate --rows 10000 --seed 2 --output " + folder.resolve("test.jsonl"));
        splitIntoFeeds(Files.readAllLines(folder.resolve("log.jsonl")));
        String train = "train --json --format json --data " + broker.topic("late-shown") + " --labels "
                + broker.topic("late-clicks")
                + " --id id --time time --label-window 10m --idle-after 5s --predictions " + broker.topic("late-scores")
                + " --dead-letters " + broker.topic("late-dead")
                + " --output model --test test.jsonl --checkpoint-dir checkpoints --checkpoint-interval 1s --resume";

        send(broker, 0, sent.size() / 2);
        Process first = processes.start(Processes.flinkPs(train));
        try {
            Await.until("some are learned", () -> {
                assertThat(first.isAlive()).as(processes::err).isTrue();
                return !broker.committed("late-scores").isEmpty();
            });
            send(broker, sent.size() / 2, sent.size() * 3 / 4);
        } finally {
            first.destroyForcibly().waitFor();
        }
        send(broker, sent.size() * 3 / 4, sent.size());
        // A single record does not move a clock so far. Repeats do, and count as one impression.
        String last =
                "{\"id\":\"last\",\"time\":" + (START + Duration.ofHours(3).toMillis()) + "}";
        broker.send(IntStream.range(0, 240)
                .mapToObj(i ->
                        new ProducerRecord<String, String>(i < 120 ? "late-shown" : "late-clicks", i % 2, null, last))
                .toList());
        Process second = processes.start(Processes.flinkPs(train + " --workers 3 --servers 3"));
        try {
            Await.until("all are learned", () -> {
                assertThat(second.isAlive()).as(processes::err).isTrue();
                return broker.committed("late-scores").size() >= ROWS
                        && broker.committed("late-dead").size() >= late + unmatched;
            });
            second.toHandle().destroy();
            second.waitFor();
        } finally {
            second.destroyForcibly();
        }

        assertThat(processes.err()).contains("Resuming from checkpoint");
        JsonNode result = new ObjectMapper().readTree(folder.resolve("out").toFile());
        assertThat(Stream.of(
                                "examples",
                                "impressions",
                                "waiting_impressions",
                                "positives",
                                "late_labels",
                                "unmatched_labels")
                        .map(name -> result.get(name).asInt()))
                .containsExactly(ROWS, ROWS + 1, 1, Collections.frequency(labels.values(), 1), late, unmatched);
        assertThat(broker.committed("late-scores").stream()
                        .collect(Collectors.toMap(
                                record -> record.key(), record -> record.value().endsWith("1}") ? 1 : 0)))
                .isEqualTo(labels);
        assertThat(broker.committed("late-dead")).hasSize(late + unmatched);
        double offline = Run.jsonOf(
                        "train --data %s/joined.jsonl --test %<s/test.jsonl --output %<s/offline".formatted(folder))
                .get("test_logloss")
                .asDouble();
        System.out.printf(
                "Test loss: %.4f joined online, %.4f offline. %s%n",
                result.get("test_logloss").asDouble(), offline, result);
        assertThat(result.get("test_logloss").asDouble()).isCloseTo(offline, withinPercentage(1));
    }

    /** Each second impression is clicked half a minute later, and the clicks take turns in the partitions. */
    private static List<ProducerRecord<String, String>> clicks(IntPredicate which) {
        return IntStream.range(0, 3000)
                .filter(which)
                .mapToObj(i -> new ProducerRecord<String, String>(
                        "stalled-clicks", i % 2, START + 2000L * i + 30_000, "i" + 2 * i, "{}"))
                .toList();
    }

    @Test
    void aPartitionThatStallsInABacklogIsWaitedFor() throws Exception {
        Processes processes = new Processes(folder);
        Broker broker = Broker.shared();
        String train = "train --json --format json --data " + broker.topic("stalled-shown") + " --labels "
                + broker.topic("stalled-clicks")
                + " --label-window 10m --idle-after 1s --predictions " + broker.topic("stalled-scores")
                + " --output model --checkpoint-dir checkpoints --checkpoint-interval 1s";
        broker.send(IntStream.range(0, 6000)
                .mapToObj(i ->
                        new ProducerRecord<>("stalled-shown", i % 3, START + 1000L * i, "i" + i, "{\"city\":\"Oslo\"}"))
                .toList());
        broker.send(clicks(i -> i % 2 == 0 || i < 1000));

        Process job = processes.start(Processes.flinkPs(train));
        try {
            Await.until("the stall has outlasted --idle-after", () -> {
                assertThat(job.isAlive()).as(processes::err).isTrue();
                int learned = broker.committed("stalled-scores").size();
                return learned > 2000 || (learned > 0 && processes.err().contains("Waiting for labels"));
            });
            broker.send(clicks(i -> i % 2 == 1 && i >= 1000));
            Await.until(
                    "the backlog is learned",
                    () -> broker.committed("stalled-scores").size() > 5000);
        } finally {
            job.destroyForcibly().waitFor();
        }

        assertThat(broker.committed("stalled-scores"))
                .allMatch(record -> record.value().endsWith("1}")
                        == (Integer.parseInt(record.key().substring(1)) % 2 == 0));
    }

    @Test
    void keysAndTimestampsOfKafkaServeAsIdsAndTimes() throws Exception {
        Broker broker = Broker.shared();
        String train = "train --until-end --format json --data " + broker.topic("keyed-shown") + " --labels "
                + broker.topic("keyed-clicks") + " --label-window 1m --output " + folder.resolve("model") + " --test "
                + Files.writeString(folder.resolve("test.csv"), "label,city\n1,Oslo\n0,Rome\n");
        long now = System.currentTimeMillis() - WINDOW;
        broker.send(List.of(
                new ProducerRecord<>("keyed-shown", null, now, "a", "{\"city\":\"Oslo\"}"),
                new ProducerRecord<>("keyed-shown", null, now, "b", "{\"city\":\"Rome\"}"),
                new ProducerRecord<>("keyed-clicks", null, now + 60_000, "a", "{}"),
                new ProducerRecord<>("keyed-clicks", null, now + 60_001, "b", "{}")));

        // As UTF-8, these three keys are one. The value has a schema registry's header, with the schema 33.
        byte[] shown = "\0\0\0\0!{\"city\":\"Bern\"}".getBytes(UTF_8);
        LongFunction<byte[]> key = id -> new LongSerializer().serialize("", id);
        broker.sendBytes(List.of(
                new ProducerRecord<>("keyed-shown", null, now, key.apply(200), shown),
                new ProducerRecord<>("keyed-shown", null, now, key.apply(201), shown),
                new ProducerRecord<>("keyed-shown", null, now, key.apply(202), shown),
                new ProducerRecord<>("keyed-clicks", null, now + 1000, key.apply(200), (byte[]) null),
                new ProducerRecord<>("keyed-clicks", null, now + 1000, "202".getBytes(UTF_8), new byte[0])));

        JsonNode result = Run.jsonOf(train);

        assertThat(Stream.of("examples", "positives", "late_labels")
                        .map(name -> result.get(name).asInt()))
                .containsExactly(5, 3, 1);
        assertThat(result.get("test_logloss").asDouble()).isPositive();
    }
}
