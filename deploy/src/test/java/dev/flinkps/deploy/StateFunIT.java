package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Scoring;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.harness.Scenario;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.kv.KVProgram;
import dev.flinkps.model.Model;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Updates;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The real Stateful Functions runtime with RocksDB, a function server and a Kafka broker, each in its own process. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StateFunIT {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    private static final ObjectMapper JSON = new ObjectMapper();

    private Processes processes;
    private Processes runtimeFiles;
    private Broker broker;
    private int port;
    private Process server;
    private Process runtime;

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        processes = new Processes(folder);
        broker = Broker.shared();
        port = Await.freePorts(1)[0];
        startServer();
        runtimeFiles = new Processes(Files.createDirectories(folder.resolve("runtime")));
        runtime = runtimeFiles.start(List.of(
                Processes.ROOT.resolve("deploy/bin/local-statefun").toString(),
                ".",
                broker.address().replaceFirst(".*:", ""),
                "" + port));
    }

    private void startServer() throws Exception {
        Processes files = new Processes(Files.createTempDirectory(processes.folder(), "server"));
        server = files.start(Processes.flinkPs("serve --shards 8 --table w:2 --optimizer adam --lr 0.1 --port " + port
                + " --kafka " + broker.address()));
        Await.until("the function server is up", () -> {
            assertThat(server.isAlive()).as(files::err).isTrue();
            return files.err().contains("Serving");
        });
    }

    @AfterAll
    void stop() {
        Stream.of(runtime, server)
                .filter(Objects::nonNull)
                .forEach(process -> process.destroyForcibly().onExit().join());
    }

    private Map<String, JsonNode> replies(Predicate<Map<String, JsonNode>> complete) throws Exception {
        Map<String, JsonNode> replies = new HashMap<>();
        Await.until("the replies are there", () -> {
            assertThat(runtime.isAlive()).as(runtimeFiles::err).isTrue();
            for (ConsumerRecord<String, String> record : broker.committed("flinkps-replies")) {
                JsonNode json = JSON.readTree(record.value());
                replies.put(json.has("id") ? json.get("id").asText() : record.key(), json);
            }
            return complete.test(replies);
        });
        return replies;
    }

    /** Sends all under one key, and returns the replies in their order. */
    private List<JsonNode> ask(String topic, List<? extends Map<String, ?>> requests) throws Exception {
        List<String> ids = Stream.generate(() -> UUID.randomUUID().toString())
                .limit(requests.size())
                .toList();
        broker.send(IntStream.range(0, ids.size())
                .mapToObj(i -> new ProducerRecord<>(
                        topic,
                        "client",
                        JSON.<ObjectNode>valueToTree(requests.get(i))
                                .put("id", ids.get(i))
                                .toString()))
                .toList());
        Map<String, JsonNode> replies = replies(all -> all.keySet().containsAll(ids));
        return ids.stream().map(replies::get).toList();
    }

    private void assertServes(long version) throws Exception {
        List<Map<String, String>> requests = Files.readAllLines(
                        processes.folder().resolve("new"))
                .stream()
                .map(line -> Map.of("record", line))
                .toList();
        Await.until(
                "version " + version + " is served",
                () -> ask("flinkps-predict", requests.subList(0, 1))
                                .get(0)
                                .path("version")
                                .asLong()
                        == version);
        List<String> expected = processes
                .run(Processes.flinkPs("predict --model-dir versions --data new --version " + version))
                .lines()
                .toList();
        assertThat(ask("flinkps-predict", requests))
                .allMatch(reply -> reply.path("version").asLong() == version)
                .extracting(reply -> String.valueOf(reply.get("prediction").floatValue()))
                .isEqualTo(expected);
    }

    @Test
    void predictionsEqualThoseOfThePublishedVersionAlsoAfterTheServerIsKilled() throws Exception {
        processes.json("generate --rows 3000 --features 5000 --output clicks");
        processes.json("generate --rows 30 --features 5000 --seed 2 --output new");
        String train =
                "train --overwrite --data clicks --output model --checkpoint-interval 200ms --publish versions --publish kafka://"
                        + broker.address() + "/flinkps-versions";
        processes.json(train + " --epochs 3");
        assertServes(3);

        server.destroyForcibly().onExit().join();
        processes.json(train + " --epochs 2 --lr 0.3");
        startServer();
        assertServes(5);

        StreamExecutionEnvironment env = FLINK.environment();
        try (CloseableIterator<Tuple2<Long, Float>> scores = Scoring.fromKafka(
                        KafkaTopic.parse(broker.topic("flinkps-versions")))
                .score("score", env.fromSequence(1, 1), (key, model) -> model.value("bias", 0, 0), Types.FLOAT)
                .executeAndCollect()) {
            assertThat(scores.next())
                    .isEqualTo(Tuple2.of(
                            5L,
                            Model.open(processes.folder().resolve("model"))
                                    .view()
                                    .value("bias", 0, 0)));
        }
    }

    @Test
    void theSamePushesGiveTheRowsOfTheFlinkLoop() throws Exception {
        Random random = new Random(4);
        long[][] keys = Stream.generate(() -> random.longs(6, -10, 10).toArray())
                .limit(40)
                .toArray(long[][]::new);
        float[][] values = new float[keys.length][12];
        Arrays.stream(values)
                .forEach(row -> IntStream.range(0, row.length).forEach(i -> row[i] = (float) random.nextGaussian()));
        ParameterTable table = ParameterTable.sparse("w", 2).updatedBy(Updates.adam(0.1));
        KVProgram<float[]> program = store -> {
            store.rounds(keys.length, push -> store.push(table.keys(keys[(int) push]), values[(int) push]));
            store.emit(store.pull(table.range(-10, 10)));
        };
        float[] onFlink = FLINK.run(Scenario.of(KVPlan.of(program, table)).withWorkers(1))
                .outputs()
                .get(0);

        List<Map<String, Object>> requests = new ArrayList<>();
        IntStream.range(0, keys.length)
                .forEach(i -> requests.add(Map.of("op", "push", "table", "w", "keys", keys[i], "values", values[i])));
        requests.add(Map.of(
                "op", "pull", "table", "w", "keys", LongStream.range(-10, 10).toArray()));
        assertThat(JSON.treeToValue(
                        ask("flinkps-store", requests).get(keys.length).get("values"), float[].class))
                .containsExactly(onFlink);
    }

    @Test
    void badRecordsGetErrorsAndTheRuntimeGoesOn() throws Exception {
        broker.send(List.of(
                new ProducerRecord<>("flinkps-store", null, "{}"),
                new ProducerRecord<>("flinkps-store", "tombstone", null),
                new ProducerRecord<>("flinkps-predict", "garbage", "\u0000{["),
                new ProducerRecord<>(
                        "flinkps-store",
                        "large",
                        "{\"op\":\"pull\",\"table\":\"w\",\"keys\":[" + "1,".repeat(400_000) + "1]}")));
        Map<String, JsonNode> replies =
                replies(all -> all.keySet().containsAll(List.of("tombstone", "garbage", "large"))
                        && all.keySet().stream().anyMatch(key -> key.startsWith("flinkps-store-")));
        assertThat(Stream.of("tombstone", "garbage", "large").map(replies::get)).allMatch(reply -> reply.has("error"));
        assertThat(ask("flinkps-store", List.of(Map.of("op", "pull", "table", "w", "keys", List.of("a name"))))
                        .get(0)
                        .get("values"))
                .hasToString("[0.0,0.0]");
    }
}
