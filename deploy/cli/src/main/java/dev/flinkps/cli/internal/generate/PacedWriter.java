package dev.flinkps.cli.internal.generate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.io.TopicProducer;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Sends lines to a Kafka topic, at a steady rate or as fast as it takes them. */
public final class PacedWriter implements AutoCloseable {
    private final TopicProducer producer;
    private final long perSecond;
    private final long startNanos;
    private long sent;

    /** A rate of 0 has no limit. */
    public PacedWriter(KafkaTopic topic, long perSecond) throws InterruptedException {
        topic.createIfMissing();
        this.perSecond = perSecond;
        boolean slow = perSecond > 0 && perSecond <= 5000;
        producer = new TopicProducer(
                topic.name(),
                topic.properties(
                        slow
                                ? Map.of("linger.ms", "0")
                                : Map.of("linger.ms", "20", "batch.size", "262144", "compression.type", "lz4")));
        producer.connect();
        startNanos = System.nanoTime();
    }

    /** Makes the line only when it is due. */
    public void send(Supplier<String> line) throws IOException {
        if (perSecond > 0) {
            LockSupport.parkNanos(startNanos + (long) (1e9 * (double) sent++ / (double) perSecond) - System.nanoTime());
        }
        producer.send(null, null, line.get().getBytes(UTF_8));
    }

    @Override
    public void close() throws IOException {
        try (producer) {
            producer.flush();
        }
    }
}
