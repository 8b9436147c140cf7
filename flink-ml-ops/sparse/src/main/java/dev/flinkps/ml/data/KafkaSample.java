package dev.flinkps.ml.data;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.LineScanner;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Takes the first records that a topic has, one partition after the other, so that the same topic gives the same sample. */
final class KafkaSample {
    private static final int MOST_PARTITIONS = 32;
    private static final Duration LONGEST = Duration.ofSeconds(30);
    private static final Duration POLL = Duration.ofMillis(200);

    private final RecordParser parser;
    private final TableSample sample = new TableSample();
    private final long deadline = System.nanoTime() + LONGEST.toNanos();

    private KafkaSample(RecordParser parser) {
        this.parser = parser;
    }

    static TableSample of(KafkaTopic topic, RecordFormat format) {
        KafkaSample taking = new KafkaSample(format.parser());
        Properties settings = topic.properties(Map.of("isolation.level", "read_committed", "fetch.max.wait.ms", "20"));
        // The job's own consumers may belong to a group, whose offsets this must not move.
        settings.remove("group.id");
        settings.put("enable.auto.commit", "false");
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic.name(), LONGEST).stream()
                    .map(partition -> new TopicPartition(topic.name(), partition.partition()))
                    .sorted(Comparator.comparingInt(TopicPartition::partition))
                    .limit(MOST_PARTITIONS)
                    .toList();
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions, LONGEST);
            for (int i = 0; i < partitions.size(); i++) {
                taking.read(consumer, partitions.get(i), ends.getOrDefault(partitions.get(i), 0L), (i + 1.0) / partitions.size());
            }
        }
        return taking.sample;
    }

    private void read(KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition, long end, double share) {
        consumer.assign(List.of(partition));
        consumer.seekToBeginning(List.of(partition));
        long last = Math.min(end, consumer.position(partition, LONGEST) + 4 * TableSample.MOST_ROWS);
        while (!sample.hasReached(share) && consumer.position(partition, LONGEST) < last && System.nanoTime() - deadline < 0) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (record.value() != null && record.value().length <= LineScanner.MAX_LINE_BYTES && !sample.hasReached(share)) {
                    add(record.value());
                }
            }
        }
    }

    private void add(byte[] text) {
        int end = KafkaRecords.withoutLineEnd(text);
        try {
            TableRow row = parser.isEmpty(text, 0, end) ? null : parser.cells(text, 0, end);
            if (row != null) {
                sample.add(row);
            }
        } catch (BadLine e) {
            // It becomes a dead letter when it is read.
        }
    }
}
