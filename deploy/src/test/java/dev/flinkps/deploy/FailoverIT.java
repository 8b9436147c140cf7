package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import dev.flinkps.flink.Models;
import dev.flinkps.publish.ModelVersion;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Application mode on stock Flink, with ZooKeeper, the adaptive scheduler, Kafka, and S3 for all that is stored. */
class FailoverIT {
    private static final String VERSIONS = "s3a://bucket/versions";
    private static final String MODEL = "s3a://bucket/model";

    @TempDir
    Path folder;

    private final AtomicBoolean running = new AtomicBoolean(true);
    private final AtomicLong examplesServed = new AtomicLong();
    private StockFlink flink;
    private String job;

    private static Map<String, String> settings(ObjectStore s3, int zooKeeper) {
        Map<String, String> settings = new TreeMap<>(s3.settings());
        settings.putAll(Map.of(
                "high-availability.type", "zookeeper",
                "high-availability.storageDir", "s3a://bucket/ha",
                "high-availability.zookeeper.quorum", "127.0.0.1:" + zooKeeper,
                "high-availability.zookeeper.client.session-timeout", "10s",
                "heartbeat.interval", "1s",
                "jobmanager.scheduler", "adaptive",
                "jobmanager.adaptive-scheduler.executing.cooldown-after-rescaling", "0s",
                "jobmanager.adaptive-scheduler.executing.resource-stabilization-timeout", "0s",
                "execution.checkpointing.interval", "1s"));
        settings.putAll(Map.of(
                "restart-strategy.type", "fixed-delay",
                "restart-strategy.fixed-delay.attempts", "100",
                "web.refresh-interval", "500ms"));
        return settings;
    }

    /** Record i has the feature i, and no other has. */
    private int send(Broker broker) throws Exception {
        int sent = 0;
        for (; running.get(); sent += 10) {
            broker.send(IntStream.range(sent, sent + 10)
                    .mapToObj(i -> new ProducerRecord<>("failover-clicks", "" + i, "1 " + i + ":1"))
                    .toList());
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
        return sent;
    }

    /** Each version has one push for each of its examples, and is never older than the one before. */
    private void readNewest() throws IOException {
        ModelVersion version = Models.openVersion(VERSIONS);
        List<Float> counts = new ArrayList<>();
        version.forEachRow("weights", (key, values) -> counts.add(values[0]));
        assertThat(counts).hasSize((int) version.examples()).allMatch(count -> count == 1);
        assertThat(version.examples()).isGreaterThanOrEqualTo(examplesServed.getAndSet(version.examples()));
    }

    private Void read() {
        while (running.get()) {
            try {
                if (!Models.versions(VERSIONS).isEmpty()) {
                    readNewest();
                }
            } catch (IOException outage) {
                // Unlike damage, which is a BadInputException.
            }
            LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
        }
        return null;
    }

    private JsonNode vertices() {
        return flink.rest.get("/jobs/" + job).path("vertices");
    }

    /** Waits until so many workers run, and the reader has got further. */
    private void awaitLearning(int workers, Future<?> reader) throws Exception {
        Await.until(
                workers + " workers run",
                () -> StreamSupport.stream(vertices().spliterator(), false)
                        .anyMatch(vertex -> vertex.path("name").asText().contains("flink-ps worker")
                                && vertex.at("/tasks/RUNNING").asInt() == workers));
        flink.rest.awaitCheckpoints(job, 2);
        long before = examplesServed.get();
        Await.until("a newer version is read", () -> examplesServed.get() > before || reader.isDone());
        if (reader.isDone()) {
            reader.get();
        }
    }

    private void rescale(String role, int parallelism) throws Exception {
        Map<String, Object> wanted = new TreeMap<>();
        Await.until("the job has vertices", () -> {
            for (JsonNode vertex : vertices()) {
                int most = vertex.get("name").asText().contains(role) ? parallelism : 2;
                wanted.put(
                        vertex.get("id").asText(),
                        Map.of(
                                "parallelism",
                                Map.of(
                                        "lowerBound",
                                        1,
                                        "upperBound",
                                        Math.min(
                                                most,
                                                vertex.get("maxParallelism").asInt()))));
            }
            return !wanted.isEmpty();
        });
        assertThat(flink.rest.send(
                        "PUT",
                        "/jobs/" + job + "/resource-requirements",
                        new ObjectMapper().writeValueAsString(wanted)))
                .isEqualTo(200);
    }

    private void disturb(String train, ObjectStore s3, Future<?> reader) throws Exception {
        Process jobManager = flink.application(train);
        Process taskManager = flink.daemon("taskmanager.sh start-foreground");
        flink.daemon("taskmanager.sh start-foreground");
        Await.until(
                "the job is there", () -> flink.rest.get("/jobs").path("jobs").size() > 0);
        job = flink.rest.get("/jobs").at("/jobs/0/id").asText();
        awaitLearning(2, reader);

        StockFlink.kill(jobManager);
        flink.application(train);
        awaitLearning(2, reader);
        assertThat(flink.rest.get("/jobs").path("jobs")).hasSize(1);
        assertThat(flink.rest
                        .get("/jobs/" + job + "/checkpoints/config")
                        .path("interval")
                        .asLong())
                .as("the cluster's interval")
                .isEqualTo(1000);

        StockFlink.kill(taskManager);
        awaitLearning(1, reader);
        flink.daemon("taskmanager.sh start-foreground");
        awaitLearning(2, reader);

        s3.kill();
        s3.start();
        awaitLearning(2, reader);

        rescale("flink-ps tail", 1);
        Await.until(
                "the tail is named",
                () -> flink.rest
                        .get("/jobs/" + job + "/exceptions")
                        .toString()
                        .contains("flink-ps tail\\\" must have"));
        rescale("flink-ps server", 1);
        awaitLearning(2, reader);
    }

    @Test
    void noKillAndNoRescalingLosesOrRepeatsAnExample() throws Exception {
        int zooKeeper = Await.freePorts(1)[0];
        try (ObjectStore s3 = new ObjectStore(folder.resolve("s3"));
                StockFlink stock = new StockFlink(
                        StockFlink.distributions().findFirst().orElseThrow(), folder, settings(s3, zooKeeper))) {
            Broker broker = Broker.shared();
            flink = stock;
            flink.enable("flink-s3-fs-hadoop");
            flink.zooKeeper(zooKeeper);
            s3.connect();
            String train = "train --data " + broker.topic("failover-clicks") + " --predictions "
                    + broker.topic("failover-predictions")
                    + " --output " + MODEL + " --publish " + VERSIONS + " --publish-every 1s --keep 1000"
                    + " --checkpoint-dir s3a://bucket/checkpoints " + CountPushes.options(folder);
            FutureTask<Integer> sender = new FutureTask<>(() -> send(broker));
            FutureTask<Void> reader = new FutureTask<>(this::read);
            List.of(sender, reader).forEach(task -> new Thread(task).start());
            try {
                disturb(train, s3, reader);
            } finally {
                running.set(false);
            }
            reader.get();
            int sent = sender.get();
            Await.until(
                    "all are predicted",
                    () -> broker.committed("failover-predictions").size() >= sent);
            Run.jsonOf("stop --drain --cluster " + flink.rest.address() + " " + job);

            List<Integer> all = IntStream.range(0, sent).boxed().toList();
            assertThat(broker.committed("failover-predictions").stream()
                            .map(record -> Integer.valueOf(record.key()))
                            .sorted())
                    .containsExactlyElementsOf(all);
            List<Integer> learned = new ArrayList<>();
            Models.open(MODEL)
                    .forEachRow(
                            "weights",
                            (key, values) -> learned.addAll(Collections.nCopies((int) values[0], (int) key)));
            assertThat(learned).isEqualTo(all);
            readNewest();
            assertThat(examplesServed).hasValue(sent);
        }
    }
}
