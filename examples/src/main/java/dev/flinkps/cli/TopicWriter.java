package dev.flinkps.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.flink.KafkaTopic;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends lines to a Kafka topic, at a steady rate or as fast as it takes them. */
final class TopicWriter implements AutoCloseable {
    private final String topic;
    private final KafkaProducer<byte[], byte[]> producer;
    private final long perSecond;
    private final long startNanos;
    private final AtomicReference<Exception> failure = new AtomicReference<>();
    private long sent;

    /** A rate of 0 has no limit. */
    TopicWriter(KafkaTopic topic, long perSecond) throws InterruptedException {
        topic.createIfMissing();
        this.topic = topic.name();
        this.perSecond = perSecond;
        boolean slow = perSecond > 0 && perSecond <= 5000;
        producer = new KafkaProducer<>(
                topic.properties(
                        slow
                                ? Map.of("linger.ms", "0")
                                : Map.of("linger.ms", "20", "batch.size", "262144", "compression.type", "lz4")),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        producer.partitionsFor(topic.name());
        startNanos = System.nanoTime();
    }

    /** Makes the line only when it is due. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps a failure.
    void send(Supplier<String> line) throws IOException {
        if (perSecond > 0) {
            LockSupport.parkNanos(startNanos + (long) (1e9 * (double) sent++ / (double) perSecond) - System.nanoTime());
        }
        throwIfFailed();
        producer.send(
                new ProducerRecord<>(topic, line.get().getBytes(UTF_8)),
                (metadata, e) -> failure.compareAndSet(null, e));
    }

    private void throwIfFailed() throws IOException {
        if (failure.get() != null) {
            throw new IOException("Kafka refused a record for " + topic + ".", failure.get());
        }
    }

    @Override
    public void close() throws IOException {
        producer.close();
        throwIfFailed();
    }
}
