package dev.flinkps.flink.io;

import java.io.IOException;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Sends records to a topic without waiting for each, and fails at the next call once Kafka has refused one. */
public final class TopicProducer implements AutoCloseable {
    private final String topic;
    private final KafkaProducer<byte[], byte[]> producer;
    private final AtomicReference<Exception> failure = new AtomicReference<>();

    public TopicProducer(String topic, Properties settings) {
        this.topic = topic;
        producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Waits for the topic's leaders, so that the first record does not have to. */
    public void connect() {
        producer.partitionsFor(topic);
    }

    /** Without a partition, Kafka's client picks one. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps a failure.
    public void send(@Nullable Integer partition, byte @Nullable [] key, byte[] value) throws IOException {
        throwIfRefused();
        producer.send(new ProducerRecord<>(topic, partition, key, value), (sent, e) -> failure.compareAndSet(null, e));
    }

    /** Returns when Kafka has all that was sent. */
    public void flush() throws IOException {
        producer.flush();
        throwIfRefused();
    }

    private void throwIfRefused() throws IOException {
        if (failure.get() != null) {
            throw new IOException("Kafka refused a record for " + topic + ".", failure.get());
        }
    }

    /** May drop what has not been flushed. */
    @Override
    public void close() {
        producer.close(Duration.ofSeconds(1));
    }
}
