package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.SharedData;
import dev.flinkps.flink.Models;
import dev.flinkps.harness.internal.junit.Sampling;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Online learning from a real Kafka broker, on two TaskManager processes. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OnlineIT {
    private static final int KILLS = Sampling.times(2, 3);
    private static final String START = "cluster start --dir cluster --port 0 --taskmanagers 2 --slots 2 --heap 768m";

    private Processes processes;
    private Broker broker;
    private JsonNode cluster;
    private Rest rest;

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        processes = new Processes(folder);
        broker = Broker.shared();
        cluster = processes.json(START);
        rest = new Rest(cluster.get("address").asText());
    }

    @AfterAll
    void stop() throws Exception {
        assertThat(processes.json("cluster stop --dir cluster").get("processes"))
                .isEmpty();
    }

    private long taskManager(int number) {
        for (JsonNode member : cluster.get("processes")) {
            if (member.get("role").asText().equals("taskmanager-" + number)) {
                return member.get("pid").asLong();
            }
        }
        throw new AssertionError("no TaskManager " + number + " in " + cluster);
    }

    /** Record i has the feature i, and no other has. Of each hundred, one is bad and one has no label. One partition stays idle. */
    private static ProducerRecord<String, String> record(int i) {
        return new ProducerRecord<>(
                "clicks", i % 2, "r" + i, i % 100 == 0 ? "1 " + i + ":" : (i % 100 == 1 ? "" : i % 2 + " ") + i + ":1");
    }

    @Test
    void everyExampleIsLearnedAndPredictedOnceThroughKillsAndRescaling() throws Exception {
        String train = "train --detach --cluster " + rest.address() + " --data " + broker.topic("clicks")
                + " --predictions " + broker.topic("predictions")
                + " --dead-letters " + broker.topic("dead")
                + " --output model --checkpoint-dir checkpoints --checkpoint-interval 1s --resume "
                + CountPushes.options(processes.folder());
        String job =
                processes.json(train + " --workers 4 --servers 2").get("job_id").asText();
        AtomicBoolean sending = new AtomicBoolean(true);
        FutureTask<Integer> sender = new FutureTask<>(() -> {
            int sent = 0;
            for (; sending.get(); sent += 50) {
                broker.send(IntStream.range(sent, sent + 50)
                        .mapToObj(OnlineIT::record)
                        .toList());
                LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            }
            return sent;
        });
        new Thread(sender).start();
        try {
            for (int kill = 0; kill < KILLS; kill++) {
                rest.awaitCheckpoints(job, 2);
                ProcessHandle.of(taskManager(1 + kill % 2)).orElseThrow().destroyForcibly();
                Await.until(
                        "the TaskManager is gone",
                        () -> rest.get("/overview").path("taskmanagers").asInt() == 1);
                cluster = processes.json(START);
            }
            rest.awaitCheckpoints(job, 2);
            assertThat(rest.get("/jobs/" + job + "/checkpoints")
                            .at("/counts/restored")
                            .asInt())
                    .isGreaterThanOrEqualTo(KILLS);
            assertThat(processes.start(Processes.flinkPs(train)).waitFor()).isEqualTo(2);
            assertThat(processes.err()).contains("still going on");
            String savepoint = processes
                    .json("stop --cluster " + rest.address() + " " + job)
                    .get("savepoint")
                    .asText();
            job = processes
                    .json(train + " --workers 3 --servers 4")
                    .get("job_id")
                    .asText();
            assertThat(processes.err()).contains("Resuming from checkpoint " + savepoint);
            rest.awaitCheckpoints(job, 2);
        } finally {
            sending.set(false);
        }
        int sent = sender.get();
        List<Integer> good =
                IntStream.range(0, sent).filter(i -> i % 100 != 0).boxed().toList();
        Await.until("all are predicted", () -> broker.committed("predictions").size() >= good.size());
        processes.json("stop --drain --cluster " + rest.address() + " " + job);

        assertThat(broker.committed("predictions").stream()
                        .map(record -> Integer.valueOf(record.key().substring(1)))
                        .sorted()
                        .toList())
                .isEqualTo(good);
        assertThat(broker.committed("dead"))
                .hasSize(sent - good.size())
                .allMatch(letter -> letter.value().contains("has no value"));
        Model model = Model.open(processes.folder().resolve("model"));
        List<Integer> learned = new ArrayList<>();
        model.forEachRow("weights", (key, values) -> learned.addAll(Collections.nCopies((int) values[0], (int) key)));
        assertThat(learned).isEqualTo(good.stream().filter(i -> i % 100 != 1).toList());
        assertThat(model.progress().examples()).isEqualTo(good.size());
    }

    /** Record i has a user that no other has, and one of five shops. */
    private void sendVisits(int from, int to) throws Exception {
        broker.send(IntStream.range(from, to)
                .mapToObj(i -> new ProducerRecord<>(
                        "visits",
                        "v" + i,
                        "{\"label\":" + i % 2 + ",\"user\":\"u" + i + "\",\"shop\":\"s" + i % 5 + "\"}"))
                .toList());
    }

    private ModelVersion awaitVersionOf(int examples) throws Exception {
        String versions = processes.folder().resolve("net-versions").toString();
        Await.until(
                "a version has " + examples + " examples",
                () -> !Models.versions(versions).isEmpty()
                        && Models.openVersion(versions).examples() == examples);
        return Models.openVersion(versions);
    }

    @Test
    void deepFmSurvivesAKillAndPublishesOnlyTheTouchedEmbeddingsAndTheNet() throws Exception {
        String topic = broker.topic("visits");
        sendVisits(0, 3000);
        String job = processes
                .json(
                        "train --detach --cluster " + rest.address() + " --model deepfm --format json --data " + topic
                                + " --predictions " + broker.topic("visit-scores")
                                + " --output net --publish net-versions --publish-every 500ms --keep 1000 --checkpoint-dir net-checkpoints --checkpoint-interval 1s")
                .get("job_id")
                .asText();
        awaitVersionOf(3000);
        sendVisits(3000, 5999);
        long[] both = {taskManager(1), taskManager(2)};
        LongStream.of(both).forEach(pid -> ProcessHandle.of(pid).orElseThrow().destroyForcibly());
        Await.until(
                "the TaskManagers are gone",
                () -> rest.get("/overview").path("taskmanagers").asInt() == 0);
        cluster = processes.json(START);
        // The first version after a restore is full, so one more record must come before the one that is looked at.
        sendVisits(5999, 6000);
        ModelVersion before = awaitVersionOf(6000);
        rest.awaitCheckpoints(job, 2);
        sendVisits(6000, 6001);
        ModelVersion after = awaitVersionOf(6001);
        processes.json("stop --drain --cluster " + rest.address() + " " + job);

        Model model = Model.open(processes.folder().resolve("net"));
        assertThat(model.progress().examples()).isEqualTo(6001);
        assertThat(model.rows("weights")).isEqualTo(6001 + 5);
        assertThat(broker.committed("visit-scores").stream().map(record -> record.key()))
                .hasSize(6001)
                .doesNotHaveDuplicates();
        assertThat(after.cutAt().orElseThrow()).isAfter(before.cutAt().orElseThrow());
        JsonNode commit = new ObjectMapper()
                .readTree(processes
                        .folder()
                        .resolve("net-versions/versions/" + after.number() + ".json")
                        .toFile());
        long rows = 0;
        for (JsonNode table : new ObjectMapper()
                .readTree(processes.folder().resolve("net/manifest.json").toFile())
                .get("tables")) {
            String name = table.get("name").asText();
            long touched = name.equals("weights") ? 2 : model.rows(name);
            rows += touched * (8 + 4L * (model.width(name) + table.get("slots").asInt()));
        }
        // Each chunk has a header of 52 bytes, its table's name of 4 to 8, and its update function's name of up to 32.
        int chunks = commit.get("chunks").asInt();
        assertThat(commit.get("bytes").asLong() - rows).isBetween(56L * chunks, 92L * chunks);
    }

    private String jcmd(long pid, String command) throws Exception {
        return processes.run(
                List.of(Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(), "" + pid, command));
    }

    @Test
    void aJobShowsItsMetricsAndLeavesNothingWhenCancelled() throws Exception {
        String topic = broker.topic("metered");
        String job = processes
                .json("train --detach --cluster " + rest.address() + " --data " + topic + " --predictions "
                        + broker.topic("unread") + " --output metered --window 100 --checkpoint-interval 1s")
                .get("job_id")
                .asText();
        rest.awaitCheckpoints(job, 1);
        processes.json("generate --rows 4000 --rate 1000 --output " + topic);
        List<String> positive = List.of(
                "examples",
                "pushes",
                "sentBytes",
                "receivedBytes",
                "pullLatencyMicros_p99",
                "roundWaitMicros",
                "rows",
                "skew",
                "cacheHitRate",
                "mean_loss",
                "auc",
                "accuracy",
                "loss");
        Await.until("the metrics are there", () -> {
            Map<String, Double> metrics = rest.metrics(job);
            return metrics.containsKey("staleness_max")
                    && positive.stream().allMatch(name -> metrics.getOrDefault(name, 0.0) > 0);
        });
        assertThat(rest.metrics(job).get("skew")).isBetween(0.5, 1.5);
        assertThat(jcmd(taskManager(1), "Thread.print") + jcmd(taskManager(2), "Thread.print"))
                .contains("flink-ps worker");

        rest.cancel(job);
        for (long pid : List.of(taskManager(1), taskManager(2))) {
            Await.until(
                    "the job's threads are gone",
                    () -> !Pattern.compile("dev\\.flinkps|org\\.apache\\.kafka|\"flink-ps ")
                            .matcher(jcmd(pid, "Thread.print"))
                            .find());
            Await.until(
                    "nothing holds the job's objects",
                    () -> !Pattern.compile("dev\\.flinkps\\S*\\.(WorkerLink|ServerMachine|WorkerMachine|RowArray)\\s")
                            .matcher(jcmd(pid, "GC.class_histogram"))
                            .find());
        }
    }

    @Test
    void theClusterGivesTheBitsOfAnEmbeddedRun() throws Exception {
        String train = "train --overwrite --output a9a --epochs 2 --data " + SharedData.file("a9a/a9a.gz");
        assertThat(processes.json(train + " --cluster " + rest.address()).get("model_sha256"))
                .isEqualTo(processes.json(train).get("model_sha256"));
    }

    /** Here a worker has the fast pull to one server, and not to the other. */
    @Test
    void aProgramGivesTheSameBitsAcrossProcesses() throws Exception {
        Files.write(
                processes.folder().resolve("ring"),
                IntStream.range(0, 300)
                        .mapToObj(i -> i + " " + (i * 7 + 1) % 300)
                        .toList());
        String embed = "embed --overwrite --output ring-model --edges ring --walks 1";
        assertThat(processes.json(embed + " --cluster " + rest.address()).get("model_sha256"))
                .isEqualTo(processes.json(embed + " --no-fast-pull").get("model_sha256"));
    }

    @Test
    void ctrlCSavesTheModelAndAResumedRunGoesOn() throws Exception {
        String topic = broker.topic("json");
        String train = "train --format json --data " + topic
                + " --predictions scores --output json-model --checkpoint-dir json-checkpoints --checkpoint-interval 500ms --resume --json";
        Path scores = Files.createDirectories(processes.folder().resolve("scores"));
        for (int run = 1; run <= 2; run++) {
            broker.send(Collections.nCopies(10, new ProducerRecord<>("json", "{\"label\": true, \"city\": \"Oslo\"}")));
            Process process = processes.start(Processes.flinkPs(train));
            try {
                int expected = 10 * run;
                Await.until("the predictions are there", () -> linesIn(scores) == expected);
                process.destroy();
                assertThat(process.waitFor()).as(processes::err).isZero();
            } finally {
                process.destroyForcibly();
            }
            assertThat(Model.open(processes.folder().resolve("json-model"))
                            .progress()
                            .examples())
                    .isEqualTo(10L * run);
        }
    }

    private static int linesIn(Path folder) throws IOException {
        int lines = 0;
        for (File bucket : folder.toFile().listFiles()) {
            for (File part : bucket.listFiles((unused, name) -> !name.startsWith("."))) {
                lines += Files.readAllLines(part.toPath()).size();
            }
        }
        return lines;
    }

    @Test
    void aMissingTopicOrTooFewSlotsAreRefused() throws Exception {
        assertThat(processes
                        .start(Processes.flinkPs("train --output none --data kafka://" + broker.address() + "/missing"))
                        .waitFor())
                .isEqualTo(2);
        assertThat(processes.err()).contains("there is no such topic");
        assertThat(processes
                        .start(Processes.flinkPs("bench kv --workers 5 --cluster " + rest.address()))
                        .waitFor())
                .isEqualTo(2);
        assertThat(processes.err()).contains("needs 5 slots");
    }

    @Test
    void aCommandOfTheToolsJarRunsOnTheCluster() throws Exception {
        String bench = "bench kv --keys 100 --batch-sizes 1 --widths 1 --time 10ms --cluster " + rest.address();
        assertThat(processes.run(Processes.flinkPs(bench))).contains("barrier");
    }

    @Test
    void aNewTopicTakesItsFirstRecordWithoutARetry() throws Exception {
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.address(), "retries", "0", "linger.ms", "0"),
                new StringSerializer(),
                new StringSerializer())) {
            for (int topic = 0; topic < 30; topic++) {
                broker.topic("new-" + topic);
                assertThat(producer.send(new ProducerRecord<>("new-" + topic, "first"))
                                .get()
                                .offset())
                        .isZero();
            }
        }
    }

    @Test
    void runSubmitsAJarThatHoldsNothingOfOurs() throws Exception {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Main-Class", "dev.flinkps.examples.OwnJob");
        new JarOutputStream(Files.newOutputStream(processes.folder().resolve("own.jar")), manifest).close();
        Path data = Files.writeString(processes.folder().resolve("own.svm"), "1 1:1\n0 2:1\n");
        Path model = processes.folder().resolve("own-model");

        processes.run(Processes.flinkPs("run --cluster " + rest.address() + " own.jar " + data + " " + model));

        // Three steps of Adagrad with a gradient of 1.
        float expected = (float) (0.1 * (1 + 1 / Math.sqrt(2) + 1 / Math.sqrt(3)));
        assertThat(Model.open(model).rows("weights")).isEqualTo(2);
        Model.open(model)
                .forEachRow(
                        "weights",
                        (key, values) ->
                                assertThat(values[0]).isCloseTo(key == 1 ? expected : -expected, within(1e-5f)));
    }
}
