package dev.flinkps.ml.data;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.registry.RegistryClient;
import dev.flinkps.ml.internal.registry.RegistryRecords;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.JsonRecords;
import dev.flinkps.ml.internal.topic.TopicDecoder;
import dev.flinkps.ml.internal.topic.TopicValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.DoublePredicate;
import java.util.function.ToLongBiFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Takes the first records that a topic has, one partition after the other, so that the same topic gives the same sample. */
final class KafkaSample {
    private static final int MOST_PARTITIONS = 32;
    private static final int MOST_OFFSETS = 1 << 16;
    private static final Duration LONGEST = Duration.ofSeconds(30);
    private static final Duration POLL = Duration.ofMillis(200);

    private final Consumer<ConsumerRecord<byte[], byte[]>> taker;
    /** Whether the sample is filled to a share, from 0 to 1. */
    private final DoublePredicate hasReached;

    /** Null for the first records. Otherwise it gives the offset before which a partition's are taken, from that of its end. */
    private @Nullable ToLongBiFunction<TopicPartition, Long> before;

    private long deadline = System.nanoTime() + LONGEST.toNanos();

    private KafkaSample(Consumer<ConsumerRecord<byte[], byte[]>> taker, DoublePredicate hasReached) {

        this.taker = taker;
        this.hasReached = hasReached;
    }

    /** With {@code latest}, it takes the last records in place of the first. */
    static TableSample cells(KafkaTopic topic, Format format, boolean latest) {
        TopicDecoder decoder = new TopicDecoder(topic, format, TopicDecoder.PATIENCE);
        TableSample sample = new TableSample();
        KafkaSample reader =
                new KafkaSample(record -> add(decoder.valueOf(record.value()), sample), sample::hasReached);
        reader.before = latest ? (partition, end) -> end : null;
        reader.read(topic);
        return sample;
    }

    /** As its first record shows it. Empty unless that is JSON, or has a schema in the topic's registry. */
    static Optional<FormatKind> formatOf(KafkaTopic topic) {
        if (topic.properties(Map.of()).containsKey(RegistryClient.URL)) {
            return Optional.of(FormatKind.AVRO);
        }
        List<String> first = new ArrayList<>();
        new KafkaSample(
                        record -> Optional.ofNullable(record.value())
                                .filter(value -> value.length > 0)
                                .ifPresent(value ->
                                        first.add(Cells.decode(value, RegistryRecords.headerOf(value), value.length))),
                        share -> !first.isEmpty())
                .read(topic);
        return first.stream()
                .findFirst()
                .filter(JsonRecords::looksLikeJson)
                .map(json -> Stream.of("op", "after", "source").allMatch(key -> json.contains('"' + key + "\":"))
                        ? FormatKind.DEBEZIUM_JSON
                        : FormatKind.JSON);
    }

    static ArrivalSample arrivals(KafkaTopic topic, Intake intake) {
        return arrivals(topic, intake, new ArrivalSample());
    }

    static ArrivalSample arrivals(KafkaTopic topic, Intake intake, ArrivalSample sample) {
        KafkaRecords records = new KafkaRecords(topic, intake, null);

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

    /** Those before the offsets that a group has, or else the last. */
    static ArrivalSample lastRead(KafkaTopic topic, Intake intake, String group) {
        Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();
        try (Admin admin = Admin.create(topic.properties(Map.of()))) {
            committed.putAll(admin.listConsumerGroupOffsets(group)
                    .partitionsToOffsetAndMetadata()
                    .get(LONGEST.toSeconds(), TimeUnit.SECONDS));
        } catch (ExecutionException | TimeoutException e) {
            // Kafka may refuse groups, as it may when the job commits.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        ArrivalSample sample = new ArrivalSample();
        KafkaRecords records = new KafkaRecords(topic, intake, null);
        KafkaSample reader = new KafkaSample(record -> records.read(record).ifPresent(sample::add), sample::hasReached);
        reader.before = (partition, end) -> Math.min(
                end,
                Optional.ofNullable(committed.get(partition))
                        .map(OffsetAndMetadata::offset)
                        .orElse(end));
        reader.read(topic);
        return sample;
    }

    static int partitionsOf(KafkaTopic topic) {
        try (KafkaConsumer<byte[], byte[]> consumer = consumerOf(topic)) {
            return Math.max(1, consumer.partitionsFor(topic.name(), LONGEST).size());
        }
    }

    static KafkaConsumer<byte[], byte[]> consumerOf(KafkaTopic topic) {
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
                        before == null
                                ? ends.getOrDefault(partitions.get(i), 0L)
                                : before.applyAsLong(partitions.get(i), ends.getOrDefault(partitions.get(i), 0L)),
                        (i + 1.0) / partitions.size(),
                        TableSample.MOST_ROWS / partitions.size());
            }
        }
    }

    private void read(
            KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition, long end, double share, int most) {
        consumer.assign(List.of(partition));
        consumer.seekToBeginning(List.of(partition));
        if (before != null) {
            consumer.seek(partition, Math.max(consumer.position(partition, LONGEST), end - most));
        }
        long last = Math.min(end, consumer.position(partition, LONGEST) + MOST_OFFSETS);
        while (!hasReached.test(share)
                && consumer.position(partition, LONGEST) < last
                && System.nanoTime() - deadline < 0) {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
            long start = System.nanoTime();
            for (ConsumerRecord<byte[], byte[]> record : records) {
                if (!hasReached.test(share) && (before == null || record.offset() < end)) {
                    taker.accept(record);
                }
            }
            // Waiting for a schema registry must not make the sample smaller.
            deadline += System.nanoTime() - start;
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
