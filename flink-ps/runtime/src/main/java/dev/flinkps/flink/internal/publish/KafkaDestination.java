package dev.flinkps.flink.internal.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.kafka.TopicAddress;
import dev.flinkps.flink.internal.kafka.VersionTopic;
import dev.flinkps.flink.io.TopicProducer;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Head;
import dev.flinkps.internal.publish.VersionId;
import dev.flinkps.publish.ModelVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * The first partition of a topic. Chunks are sent ahead and need no transaction, since readers use none without its
 * commit; one partition keeps each commit behind its chunks.
 */
public record KafkaDestination(TopicAddress topic) implements Destination {
    /** Stateful Functions needs a key, and takes it for the id of the function that gets the record. */
    private static final byte[] KEY = "versions".getBytes(UTF_8);

    private static final Duration SHORT_FETCH = Duration.ofMillis(10);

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

    public Optional<Commit> newest() {
        try (KafkaConsumer<byte[], byte[]> consumer = VersionTopic.consumerOf(topic, SHORT_FETCH)) {
            return newestBetween(consumer, startOf(consumer), endOf(consumer));
        }
    }

    private long startOf(KafkaConsumer<byte[], byte[]> consumer) {
        return requireNonNull(consumer.beginningOffsets(List.of(VersionTopic.partitionOf(topic)))
                .get(VersionTopic.partitionOf(topic)));
    }

    private Head headBefore(KafkaConsumer<byte[], byte[]> consumer, long end) {
        long start = startOf(consumer);
        return newestBetween(consumer, start, end).map(Head::of).orElse(Head.unknownUpTo(start));
    }

    private Optional<Commit> newestBetween(KafkaConsumer<byte[], byte[]> consumer, long start, long end) {
        for (long to = end, span = 16; to > start; to -= span, span *= 2) {
            // Of two with one number, readers keep the first.
            Optional<Commit> highest = commitsIn(consumer, Math.max(start, to - span), to).stream()
                    .reduce((first, later) -> later.number() > first.number() ? later : first);
            if (highest.isPresent()) {
                return highest;
            }
        }
        return Optional.empty();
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
    public void readInto(Assembler<ModelVersion> assembler) {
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
        KafkaConsumer<byte[], byte[]> consumer = VersionTopic.consumerOf(topic, SHORT_FETCH);
        try {
            long end = endOf(consumer);
            return new TopicCommits(consumer, headBefore(consumer, end), end);
        } catch (RuntimeException e) {
            consumer.close();
            throw e;
        }
    }

    private final class Sender implements Chunks {
        private final TopicProducer producer = new TopicProducer(topic.name(), topic.properties(Map.of()));

        @Override
        public void write(Chunk chunk) {
            try {
                send(chunk.withoutSlots().bytes());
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

    /**
     * A topic cannot be claimed, but it has an order. Before each commit, and at each checkpoint, a job reads what has come since it last looked, and stops if
     * another job has committed. Of two that start together, the one with the first commit wins.
     */
    private final class TopicCommits implements Commits {
        private final Sender sender = new Sender();
        private final KafkaConsumer<byte[], byte[]> consumer;
        private final Head head;
        /** The commits that this job has sent and not yet read back. */
        private final Set<VersionId> sent = new HashSet<>();

        private long seen;
        private long highest;
        private @Nullable Commit first;

        TopicCommits(KafkaConsumer<byte[], byte[]> consumer, Head head, long seen) {
            this.consumer = consumer;
            this.head = head;
            this.seen = seen;
            highest = head.number();
        }

        @Override
        public Head head() {
            return head;
        }

        @Override
        public List<Commit> commit(List<Commit> commits) throws IOException {
            for (Commit commit : commits) {
                boolean isFirst = first == null;
                first = isFirst ? commit : first;
                sent.add(commit.id());
                if (commit.equals(commits.get(0))) {
                    requireNoRival();
                }
                sender.send(commit.encode());
                if (isFirst) {
                    sender.flush();
                    requireNoRival();
                }
            }
            sender.flush();
            return commits;
        }

        @Override
        public void requireOwn() {
            try {
                if (first != null) {
                    requireNoRival();
                }
            } catch (RetriableException e) {
                // An idle job outlasts a broker that is down, and the next look reads the same records.
            }
        }

        /** Readers skip a commit whose number they already have, so one that has lost a race is no rival. */
        private void requireNoRival() {
            Commit own = requireNonNull(first);
            long end = endOf(consumer);
            for (Commit commit : commitsIn(consumer, seen, end)) {
                // An earlier attempt of this job may have got a commit through late.
                boolean isOwn =
                        sent.remove(commit.id()) || (commit.run().equals(own.run()) && commit.number() < own.number());
                if (!isOwn && commit.number() > highest) {
                    throw Head.overtaken(topic);
                }
                highest = Math.max(highest, commit.number());
            }
            seen = end;
        }

        @Override
        public void close() {
            try (consumer) {
                sender.close();
            }
        }
    }

    @Override
    public String toString() {
        return topic.toString();
    }
}
