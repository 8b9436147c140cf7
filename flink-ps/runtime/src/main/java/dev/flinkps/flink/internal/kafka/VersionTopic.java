package dev.flinkps.flink.internal.kafka;

import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.Poller;
import dev.flinkps.publish.ModelVersion;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads the partition of a topic that holds its versions. */
public final class VersionTopic {
    public static final Duration POLL = Duration.ofMillis(100);

    private VersionTopic() {}

    public static TopicPartition partitionOf(TopicAddress topic) {
        return new TopicPartition(topic.name(), 0);
    }

    public static KafkaConsumer<byte[], byte[]> consumerOf(TopicAddress topic) {
        return consumerOf(topic, Duration.ofMillis(500));
    }

    /** The broker waits for records up to {@code longestFetch}, and the consumer's other requests wait behind that. */
    public static KafkaConsumer<byte[], byte[]> consumerOf(TopicAddress topic, Duration longestFetch) {
        KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                topic.properties(Map.of(
                        "auto.offset.reset",
                        "earliest",
                        "fetch.max.wait.ms",
                        String.valueOf(longestFetch.toMillis()),
                        "enable.auto.commit",
                        "false",
                        "max.partition.fetch.bytes",
                        String.valueOf(16 << 20))),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(List.of(partitionOf(topic)));
        // With a group.id among the user's settings, it would start at that group's offset, past the full version.
        consumer.seekToBeginning(List.of(partitionOf(topic)));
        return consumer;
    }

    public static void pollInto(KafkaConsumer<byte[], byte[]> consumer, Assembler<ModelVersion> assembler) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
            assembler.takeInOrder(record.value() == null ? new byte[0] : record.value());
        }
    }

    public static AutoCloseable follow(TopicAddress topic, Assembler<ModelVersion> assembler) {
        KafkaConsumer<byte[], byte[]> consumer = consumerOf(topic);
        Poller poller = new Poller(
                topic.toString(),
                () -> {
                    try {
                        pollInto(consumer, assembler);
                        // A reader that is catching up shows only the newest.
                        if (consumer.currentLag(partitionOf(topic)).orElse(1) == 0
                                || assembler.current().isPresent()) {
                            assembler.show();
                        }
                    } catch (KafkaException e) {
                        if (!Thread.currentThread().isInterrupted()) {
                            assembler.report(topic + " cannot be read: " + e.getMessage());
                            LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
                        }
                    }
                },
                0,
                assembler::report);
        return () -> {
            poller.close();
            consumer.close();
        };
    }
}
