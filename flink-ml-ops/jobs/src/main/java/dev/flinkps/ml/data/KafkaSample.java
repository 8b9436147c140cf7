package dev.flinkps.ml.data;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.topic.TopicKeys;
import dev.flinkps.ml.internal.topic.TopicValue;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.DoublePredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Takes the first records that a topic has, one partition after the other, so that the same topic gives the same sample. */
final class KafkaSample {
    private static final int MOST_PARTITIONS = 32;
    private static final int MOST_OFFSETS = 1 << 16;
    private static final Duration LONGEST = Duration.ofSeconds(30);
    private static final Duration POLL = Duration.ofMillis(200);

    private final Consumer<ConsumerRecord<byte[], byte[]>> taker;
    /** Whether the sample is filled to a share, from 0 to 1. */
    private final DoublePredicate hasReached;

    private final long deadline = System.nanoTime() + LONGEST.toNanos();

    private KafkaSample(Consumer<ConsumerRecord<byte[], byte[]>> taker, DoublePredicate hasReached) {

        this.taker = taker;
        this.hasReached = hasReached;
    }

    static TableSample cells(KafkaTopic topic, Format format) {
        RecordParser parser = format.parser();
        TableSample sample = new TableSample();
        new KafkaSample(record -> add(new TopicValue(record.value(), format, parser), sample), sample::hasReached)
                .read(topic);
        return sample;
    }

    static ArrivalSample arrivals(KafkaTopic topic, Intake intake) {
        return arrivals(topic, intake, new ArrivalSample());
    }

    static ArrivalSample arrivals(KafkaTopic topic, Intake intake, ArrivalSample sample) {
        KafkaRecords records = new KafkaRecords(intake, TopicKeys.of(topic));

        new KafkaSample(
                        record -> records.read(record)
                                // A compacted topic may start with any number of tombstones, which say nothing against
                                // its format.
                                .filter(arrival ->
                                        arrival.isEvent() || record.value() != null || intake instanceof LabelIntake)
                                .ifPresent(sample::add),
                        sample::hasReached)
                .read(topic);
        return sample;
    }

    static int partitionsOf(KafkaTopic topic) {
        try (KafkaConsumer<byte[], byte[]> consumer = consumerOf(topic)) {
            return Math.max(1, consumer.partitionsFor(topic.name(), LONGEST).size());
        }
    }

    private static KafkaConsumer<byte[], byte[]> consumerOf(KafkaTopic topic) {
        Properties settings = topic.properties(Map.of("isolation.level", "read_committed", "fetch.max.wait.ms", "20"));
        // The job's own consumers may belong to a group, whose offsets this must not move.
        settings.remove("group.id");
        settings.put("enable.auto.commit", "false");
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    private void read(KafkaTopic topic) {
        try (KafkaConsumer<byte[], byte[]> consumer = consumerOf(topic)) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic.name(), LONGEST).stream()
                    .map(partition -> new TopicPartition(topic.name(), partition.partition()))
                    .sorted(Comparator.comparingInt(TopicPartition::partition))
                    .limit(MOST_PARTITIONS)
                    .toList();
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions, LONGEST);
            for (int i = 0; i < partitions.size(); i++) {
                read(
                        consumer,
                        partitions.get(i),
                        ends.getOrDefault(partitions.get(i), 0L),
                        (i + 1.0) / partitions.size());
            }
        }
    }

    private void read(KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition, long end, double share) {
        consumer.assign(List.of(partition));
        consumer.seekToBeginning(List.of(partition));
        long last = Math.min(end, consumer.position(partition, LONGEST) + MOST_OFFSETS);
        while (!hasReached.test(share)
                && consumer.position(partition, LONGEST) < last
                && System.nanoTime() - deadline < 0) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (!hasReached.test(share)) {
                    taker.accept(record);
                }
            }
        }
    }

    private static void add(TopicValue value, TableSample sample) {
        try {
            Optional.ofNullable(value.cells()).ifPresent(sample::add);
        } catch (BadLine e) {
            // It has no cells to learn the columns from.
        }
    }
}
