package dev.flinkps.flink.internal.kafka;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.lookup.FollowedRows;
import dev.flinkps.internal.lookup.Segment;
import dev.flinkps.internal.lookup.SegmentLog;
import dev.flinkps.internal.publish.Poller;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The segments of a lookup table as the records of a topic's first partition. */
public final class SegmentTopic implements SegmentLog {
    private final TopicAddress topic;
    private final KafkaProducer<byte[], byte[]> producer;
    private final Admin admin;

    /** The offset at which the newest generation starts. */
    private long start;

    public SegmentTopic(TopicAddress topic) {
        this.topic = topic;
        producer =
                new KafkaProducer<>(topic.properties(Map.of()), new ByteArraySerializer(), new ByteArraySerializer());
        admin = Admin.create(topic.properties(Map.of()));
    }

    @Override
    public long newGeneration() {
        return System.currentTimeMillis();
    }

    @Override
    public void append(Segment segment) throws IOException {
        try {
            long offset = producer.send(new ProducerRecord<>(topic.name(), 0, null, segment.encode()))
                    .get()
                    .offset();
            start = segment.number() == 0 ? offset : start;
        } catch (ExecutionException e) {
            throw new IOException("Kafka refused a record for " + topic + ".", e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    /** Without the right to delete records, the topic's retention removes them, and a new reader only has more to read. */
    @Override
    public void dropBefore(long generation) {
        var unused = admin.deleteRecords(Map.of(VersionTopic.partitionOf(topic), RecordsToDelete.beforeOffset(start)));
    }

    @Override
    public void close() {
        producer.close(Duration.ofSeconds(1));
        admin.close(Duration.ofSeconds(1));
    }

    /** Reads the topic on a thread of its own, until the result is run. */
    public static Runnable follow(TopicAddress topic, FollowedRows rows) {
        KafkaConsumer<byte[], byte[]> consumer = VersionTopic.consumerOf(topic);
        Poller poller = new Poller(topic.toString(), () -> poll(topic, consumer, rows), 0, rows::report);
        return () -> {
            poller.close();
            consumer.close();
        };
    }

    private static void poll(TopicAddress topic, KafkaConsumer<byte[], byte[]> consumer, FollowedRows rows) {
        try {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(VersionTopic.POLL)) {
                try {
                    rows.add(Segment.decode(record.value() == null ? new byte[0] : record.value()));
                } catch (IOException | BadInputException e) {
                    rows.report(topic + " at offset " + record.offset() + ": " + e.getMessage());
                }
            }
        } catch (KafkaException e) {
            if (!Thread.currentThread().isInterrupted()) {
                rows.report(topic + " cannot be read: " + e.getMessage());
                LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
            }
        }
    }
}
