package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.flink.KafkaTopic;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A real Kafka broker in a process of its own, whose new topics have three partitions. Tests share it, so each names its own topics. */
final class Broker {
    private static Broker shared;

    private final String address;
    private final Process process;
    private final KafkaProducer<String, String> producer;

    static synchronized Broker shared() throws Exception {
        if (shared == null) {
            shared = new Broker(Files.createTempDirectory("flink-ps-kafka-"));
        }
        return shared;
    }

    private Broker(Path folder) throws Exception {
        int[] ports = Await.freePorts(2);
        address = "127.0.0.1:" + ports[0];
        Processes processes = new Processes(folder);
        process = processes.start(List.of(
                Processes.ROOT.resolve("deploy/bin/local-kafka").toString(), ".", "" + ports[0], "" + ports[1]));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            process.destroyForcibly().onExit().join();
            FileUtils.deleteDirectoryQuietly(folder.toFile());
        }));
        Await.until("Kafka listens", () -> {
            assertThat(process.isAlive()).as(processes::err).isTrue();
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), ports[0])) {
                return socket.isConnected();
            } catch (IOException e) {
                return false;
            }
        });
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", address), new StringSerializer(), new StringSerializer());
    }

    String address() {
        return address;
    }

    /** Creates it, and returns its location. */
    String topic(String name) throws InterruptedException {
        String location = "kafka://" + address + "/" + name;
        KafkaTopic.parse(location).createIfMissing();
        return location;
    }

    void send(List<ProducerRecord<String, String>> records) throws Exception {
        for (Future<?> sent : records.stream().map(producer::send).toList()) {
            sent.get();
        }
    }

    void sendBytes(List<ProducerRecord<byte[], byte[]>> records) throws Exception {
        try (KafkaProducer<byte[], byte[]> bytes = new KafkaProducer<>(
                Map.of("bootstrap.servers", address), new ByteArraySerializer(), new ByteArraySerializer())) {
            for (Future<?> sent : records.stream().map(bytes::send).toList()) {
                sent.get();
            }
        }
    }

    /** All that a consumer of committed records can read now. */
    List<ConsumerRecord<String, String>> committed(String topic) {
        try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", address, "isolation.level", "read_committed", "fetch.max.wait.ms", "50"),
                new StringDeserializer(),
                new StringDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            List<ConsumerRecord<String, String>> records = new ArrayList<>();
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
            return records;
        }
    }
}
