package dev.flinkps.flink.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Head;
import dev.flinkps.internal.publish.Poller;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The first partition of a topic. Chunks are sent ahead and need no transaction, since readers use none without its
 * commit; one partition keeps each commit behind its chunks.
 */
public record KafkaDestination(KafkaTopic topic) implements Destination {
    /** Stateful Functions needs a key, and takes it for the id of the function that gets the record. */
    private static final byte[] KEY = "versions".getBytes(UTF_8);

    private static final Duration POLL = Duration.ofMillis(100);

    private static TopicPartition partitionOf(KafkaTopic topic) {
        return new TopicPartition(topic.name(), 0);
    }

    private static KafkaConsumer<byte[], byte[]> consumerOf(KafkaTopic topic) {
        KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                topic.properties(Map.of(
                        "auto.offset.reset",
                        "earliest",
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

    /** Where the topic has no commit left, its first offset bounds the numbers, since each version took at least one record. */
    @Override
    public Head head() {
        try (KafkaConsumer<byte[], byte[]> consumer = consumerOf(topic)) {
            return headBefore(consumer, endOf(consumer));
        }
    }

    private long endOf(KafkaConsumer<byte[], byte[]> consumer) {
        return requireNonNull(consumer.endOffsets(List.of(partitionOf(topic))).get(partitionOf(topic)));
    }

    private Head headBefore(KafkaConsumer<byte[], byte[]> consumer, long end) {
        long start = requireNonNull(
                consumer.beginningOffsets(List.of(partitionOf(topic))).get(partitionOf(topic)));
        for (long to = end, span = 16; to > start; to -= span, span *= 2) {
            // Of two with one number, readers keep the first.
            Optional<Commit> highest = commitsIn(consumer, Math.max(start, to - span), to).stream()
                    .reduce((first, later) -> later.number() > first.number() ? later : first);
            if (highest.isPresent()) {
                return new Head(highest.get().run(), highest.get().number());
            }
        }
        return new Head("", start);
    }

    private List<Commit> commitsIn(KafkaConsumer<byte[], byte[]> consumer, long from, long to) {
        List<Commit> commits = new ArrayList<>();
        consumer.seek(partitionOf(topic), from);
        while (consumer.position(partitionOf(topic)) < to) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (!Arrays.equals(record.key(), KEY)) {
                    throw new BadInputException(topic + " holds records that are no versions.");
                }
                if (record.offset() < to && record.value() != null && !Chunk.isChunk(record.value())) {
                    commits.add(Commit.decode(record.value()));
                }
            }
        }
        return commits;
    }

    static AutoCloseable follow(KafkaTopic topic, Assembler assembler) {
        KafkaConsumer<byte[], byte[]> consumer = consumerOf(topic);
        Poller poller = new Poller(
                topic.toString(),
                () -> {
                    try {
                        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                            assembler.takeInOrder(record.value() == null ? new byte[0] : record.value());
                        }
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

    @Override
    public Chunks chunks() {
        return new Sender();
    }

    @Override
    public Commits commits(String holder) {
        try (KafkaConsumer<byte[], byte[]> consumer = consumerOf(topic)) {
            long end = endOf(consumer);
            return new TopicCommits(headBefore(consumer, end), end);
        }
    }

    private final class Sender implements Chunks {
        private final KafkaProducer<byte[], byte[]> producer =
                new KafkaProducer<>(topic.properties(Map.of()), new ByteArraySerializer(), new ByteArraySerializer());
        private final AtomicReference<Exception> failure = new AtomicReference<>();

        @Override
        public void write(Chunk chunk) {
            send(chunk.bytes());
        }

        @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps a failure.
        void send(byte[] value) {
            producer.send(
                    new ProducerRecord<>(topic.name(), 0, KEY, value), (sent, e) -> failure.compareAndSet(null, e));
        }

        @Override
        public List<String> flush() throws IOException {
            producer.flush();
            if (failure.get() != null) {
                throw new IOException(topic + " refused a record.", failure.get());
            }
            return List.of();
        }

        @Override
        public void close() {
            producer.close(Duration.ofSeconds(1));
        }
    }

    /** A topic cannot be claimed, but it has an order: of two jobs that start together, the one with the first commit wins. */
    private final class TopicCommits implements Commits {
        private final Sender sender = new Sender();
        private final Head head;
        private final long firstOffset;
        private boolean won;

        TopicCommits(Head head, long firstOffset) {
            this.head = head;
            this.firstOffset = firstOffset;
        }

        @Override
        public Head head() {
            return head;
        }

        @Override
        public void commit(List<Commit> commits) throws IOException {
            if (!won) {
                race(commits.get(0));
            }
            commits.stream().skip(won ? 0 : 1).forEach(commit -> sender.send(commit.encode()));
            sender.flush();
            won = true;
        }

        /** An earlier attempt of this job may still have got a lower number through. */
        private List<Commit> rivalsOf(Commit own, List<Commit> commits) {
            return commits.stream()
                    .filter(commit -> !commit.run().equals(own.run()) || commit.number() >= own.number())
                    .toList();
        }

        private void race(Commit own) throws IOException {
            try (KafkaConsumer<byte[], byte[]> consumer = consumerOf(topic)) {
                long seen = endOf(consumer);
                List<Commit> found = rivalsOf(own, commitsIn(consumer, firstOffset, seen));
                if (found.isEmpty()) {
                    sender.send(own.encode());
                    sender.flush();
                    found = rivalsOf(own, commitsIn(consumer, seen, endOf(consumer)));
                }
                if (!found.get(0).id().equals(own.id())) {
                    throw Head.overtaken(topic);
                }
            }
        }

        @Override
        public void close() {
            sender.close();
        }
    }

    @Override
    public String toString() {
        return topic.toString();
    }
}
