package dev.flinkps.flink.internal.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.kafka.TopicAddress;
import dev.flinkps.flink.internal.kafka.TopicProducer;
import dev.flinkps.flink.internal.kafka.VersionTopic;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Head;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/**
 * The first partition of a topic. Chunks are sent ahead and need no transaction, since readers use none without its
 * commit; one partition keeps each commit behind its chunks.
 */
public record KafkaDestination(TopicAddress topic) implements Destination {
    /** Stateful Functions needs a key, and takes it for the id of the function that gets the record. */
    private static final byte[] KEY = "versions".getBytes(UTF_8);

    /** Where the topic has no commit left, its first offset bounds the numbers, since each version took at least one record. */
    @Override
    public Head head() {
        try (KafkaConsumer<byte[], byte[]> consumer = VersionTopic.consumerOf(topic)) {
            return headBefore(consumer, endOf(consumer));
        }
    }

    private long endOf(KafkaConsumer<byte[], byte[]> consumer) {
        return requireNonNull(
                consumer.endOffsets(List.of(VersionTopic.partitionOf(topic))).get(VersionTopic.partitionOf(topic)));
    }

    private Head headBefore(KafkaConsumer<byte[], byte[]> consumer, long end) {
        long start = requireNonNull(consumer.beginningOffsets(List.of(VersionTopic.partitionOf(topic)))
                .get(VersionTopic.partitionOf(topic)));
        for (long to = end, span = 16; to > start; to -= span, span *= 2) {
            // Of two with one number, readers keep the first.
            Optional<Commit> highest = commitsIn(consumer, Math.max(start, to - span), to).stream()
                    .reduce((first, later) -> later.number() > first.number() ? later : first);
            if (highest.isPresent()) {
                return Head.of(highest.get());
            }
        }
        return Head.unknownUpTo(start);
    }

    private List<Commit> commitsIn(KafkaConsumer<byte[], byte[]> consumer, long from, long to) {
        List<Commit> commits = new ArrayList<>();
        consumer.seek(VersionTopic.partitionOf(topic), from);
        while (consumer.position(VersionTopic.partitionOf(topic)) < to) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(VersionTopic.POLL)) {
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

    @Override
    public void readInto(Assembler assembler) {
        try (KafkaConsumer<byte[], byte[]> consumer = VersionTopic.consumerOf(topic)) {
            for (long end = endOf(consumer); consumer.position(VersionTopic.partitionOf(topic)) < end; ) {
                VersionTopic.pollInto(consumer, assembler);
            }
            assembler.show();
        }
    }

    @Override
    public Chunks chunks() {
        return new Sender();
    }

    @Override
    public Commits commits(String holder) {
        try (KafkaConsumer<byte[], byte[]> consumer = VersionTopic.consumerOf(topic)) {
            long end = endOf(consumer);
            return new TopicCommits(headBefore(consumer, end), end);
        }
    }

    private final class Sender implements Chunks {
        private final TopicProducer producer = new TopicProducer(topic.name(), topic.properties(Map.of()));

        @Override
        public void write(Chunk chunk) {
            try {
                send(chunk.bytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        void send(byte[] value) throws IOException {
            producer.send(0, KEY, value);
        }

        @Override
        public List<String> flush() throws IOException {
            producer.flush();
            return List.of();
        }

        @Override
        public void close() {
            producer.close();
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
        public List<Commit> commit(List<Commit> commits) throws IOException {
            if (!won) {
                race(commits.get(0));
            }
            for (Commit commit : commits.subList(won ? 0 : 1, commits.size())) {
                sender.send(commit.encode());
            }
            sender.flush();
            won = true;
            return commits;
        }

        /** An earlier attempt of this job may still have got a lower number through. */
        private List<Commit> rivalsOf(Commit own, List<Commit> commits) {
            return commits.stream()
                    .filter(commit -> !commit.run().equals(own.run()) || commit.number() >= own.number())
                    .toList();
        }

        private void race(Commit own) throws IOException {
            try (KafkaConsumer<byte[], byte[]> consumer = VersionTopic.consumerOf(topic)) {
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
