package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.cli.Run;
import dev.flinkps.model.Model;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Where training starts and ends in a topic, and what it makes of the topic's settings. */
class TopicsIT {
    private static final String GROUP = "flink-ps-model";

    private static Broker broker;
    private static Admin admin;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() throws Exception {
        broker = Broker.shared();
        admin = Admin.create(Map.of("bootstrap.servers", broker.address()));
    }

    @AfterAll
    static void stop() {
        admin.close();
    }

    private static void send(String topic, int records, long time) throws Exception {
        broker.send(Collections.nCopies(records, new ProducerRecord<>(topic, 0, time, null, "1 1:1")));
    }

    private String train(String topic, String options) throws InterruptedException {
        return "train --data " + broker.topic(topic) + " --output " + folder.resolve("model") + " " + options;
    }

    private String resumed(String topic, String options) throws InterruptedException {
        return train(topic, "--resume --checkpoint-dir " + folder.resolve("checkpoints") + " " + options);
    }

    @Test
    @Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aRunUntilTheEndStillEndsAfterARestore() throws Exception {
        String train = resumed("long", "--until-end --batch-size 2 --checkpoint-interval 100ms");
        send("long", 30_000, System.currentTimeMillis());
        Process process = new Processes(folder).start(Processes.flinkPs(train));
        try {
            // The first may be from before the partitions were handed out.
            Await.until(
                    "there are checkpoints",
                    () -> KillAndResumeIT.checkpointsIn(folder.toFile())
                            .anyMatch(checkpoint -> !checkpoint.endsWith("chk-1")));
        } finally {
            process.destroyForcibly().waitFor();
        }
        send("long", 5, System.currentTimeMillis());
        assertThat(Model.exists(folder.resolve("model"))).isFalse();
        assertThat(Run.jsonOf(train).get("examples").asInt()).isEqualTo(30_000);
    }

    @Test
    void aRunStartsWhereItIsTold() throws Exception {
        Instant now = Instant.now();
        String train = train("timed", "--until-end --overwrite --kafka-property request.timeout.ms=40000 --from ");
        send("timed", 5, now.minusSeconds(60).toEpochMilli());
        send("timed", 3, now.toEpochMilli());
        assertThat(Run.jsonOf(train + "earliest").get("examples").asInt()).isEqualTo(8);
        assertThat(offsetOfGroup(new TopicPartition("timed", 0))).isEqualTo(8);
        assertThat(Run.jsonOf(train + now.minusSeconds(30)).get("examples").asInt())
                .isEqualTo(3);
        Run.of(train + "latest").isRefused("no example to learn");
        Run.of(train + "yesterday").isRefused("--from takes");
    }

    /** Takes six offsets: two records, their commit marker, two aborted records, and their marker. */
    private static void sendTransactions(String topic) throws Exception {
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.address(), "transactional.id", topic),
                new StringSerializer(),
                new StringSerializer())) {
            producer.initTransactions();
            for (Runnable end : List.<Runnable>of(producer::commitTransaction, producer::abortTransaction)) {
                producer.beginTransaction();
                for (int i = 0; i < 2; i++) {
                    producer.send(new ProducerRecord<>(topic, 0, null, "1 1:1")).get();
                }
                end.run();
            }
        }
    }

    private static long offsetOfGroup(TopicPartition partition) throws Exception {
        return admin.listConsumerGroupOffsets(GROUP)
                .partitionsToOffsetAndMetadata()
                .get()
                .getOrDefault(partition, new OffsetAndMetadata(0))
                .offset();
    }

    private static void deleteBefore(TopicPartition partition, long offset) throws Exception {
        admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }

    @Test
    void aResumeNeedsOnlyTheRecordsThatItHasYetToLearnAndNoGroup() throws Exception {
        String train = resumed("expiring", "--stop-after 3s");
        TopicPartition partition = new TopicPartition("expiring", 0);
        sendTransactions("expiring");
        admin.alterConsumerGroupOffsets(GROUP, Map.of(partition, new OffsetAndMetadata(1)))
                .all()
                .get();
        Await.until("both are learned", () -> Run.jsonOf(train).get("examples").asInt() == 2);
        assertThat(offsetOfGroup(partition)).isEqualTo(6);

        deleteBefore(partition, 6);
        send("expiring", 3, System.currentTimeMillis());
        admin.alterConsumerGroupOffsets(GROUP, Map.of(partition, new OffsetAndMetadata(8)))
                .all()
                .get();
        // Kafka refuses an outsider's offsets while a group has a member.
        try (KafkaConsumer<String, String> member = new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker.address(), "group.id", GROUP, "enable.auto.commit", "false"),
                new StringDeserializer(),
                new StringDeserializer())) {
            member.subscribe(List.of("expiring"));
            Await.until(
                    "it has joined", () -> !member.poll(Duration.ofMillis(100)).isEmpty());
            Await.until(
                    "three more are learned",
                    () -> Run.jsonOf(train).get("examples").asInt() == 5);
            assertThat(offsetOfGroup(partition)).isEqualTo(8);
        }

        send("expiring", 4, System.currentTimeMillis());
        deleteBefore(partition, 10);
        Run.of(train.replace("3s", "60s")).isRefused("no longer has the next records");
        Await.until(
                "the rest is learned",
                () -> Run.jsonOf(train + " --kafka-property auto.offset.reset=earliest")
                                .get("examples")
                                .asInt()
                        == 8);
    }

    @Test
    void aCompactedTopicTakesNoVersions() throws Exception {
        admin.createTopics(
                        List.of(new NewTopic("compacted", 1, (short) 1).configs(Map.of("cleanup.policy", "compact"))))
                .all()
                .get();
        Run.of(train("none", "--until-end --publish " + broker.topic("compacted")))
                .isRefused("is compacted");
    }

    @Test
    void ofTwoRunsThatStartTogetherOnePublishes() throws Exception {
        Path data = Files.writeString(folder.resolve("a.svm"), "1 1:1\n".repeat(1000));
        String train =
                "train --epochs 5 --data " + data + " --publish " + broker.topic("shared") + " --output " + folder;
        List<FutureTask<Run>> runs = Stream.of("/a", "/b")
                .map(output -> new FutureTask<>(() -> Run.of(train + output)))
                .toList();
        runs.forEach(run -> new Thread(run).start());
        assertThat(List.of(runs.get(0).get().code(), runs.get(1).get().code()))
                .as(runs.get(0).get().err() + runs.get(1).get().err())
                .containsExactlyInAnyOrder(0, 2);
    }

    @Test
    void generateTakesClientSettings() throws Exception {
        Run.of("generate --kafka-property security.protocol=none --output " + broker.topic("none"))
                .isRefused("security.protocol");
    }
}
