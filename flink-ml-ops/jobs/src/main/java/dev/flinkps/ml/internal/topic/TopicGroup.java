package dev.flinkps.ml.internal.topic;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits a reader's offsets to a consumer group at each checkpoint, for lag dashboards. It has a client of its own, and the reader's
 * consumer knows no group. So the group can neither move that consumer, nor fail it or hold it up.
 */
public final class TopicGroup implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicGroup.class);
    private static final Duration LAST_COMMIT = Duration.ofSeconds(3);

    private final String name;
    private final Properties client;
    private final Map<TopicPartition, Long> ends = new HashMap<>();
    private final NavigableMap<Long, Map<TopicPartition, OffsetAndMetadata>> byCheckpoint = new TreeMap<>();
    private final AtomicBoolean warned = new AtomicBoolean();
    private @Nullable Admin admin;
    private Future<@Nullable Void> lastCommit = CompletableFuture.completedFuture(null);

    public TopicGroup(String name, Properties client) {
        this.name = name;
        this.client = client;
    }

    public void add(List<KafkaPartitionSplit> splits) {
        splits.forEach(split -> split.getStoppingOffset().ifPresent(end -> ends.put(split.getTopicPartition(), end)));
    }

    public void remember(long checkpoint, List<KafkaPartitionSplit> unfinished) {
        // A partition that has been read to its end is no longer among the splits.
        Map<TopicPartition, Long> next = new HashMap<>(ends);
        unfinished.forEach(split -> next.put(split.getTopicPartition(), split.getStartingOffset()));
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        next.forEach((partition, offset) -> {
            // A negative one stands for the earliest, in a partition that has had no record yet.
            if (offset >= 0) {
                offsets.put(partition, new OffsetAndMetadata(offset));
            }
        });
        byCheckpoint.put(checkpoint, offsets);
    }

    /** Does not wait for Kafka's answer. */
    public void commit(long checkpoint) {
        Map<TopicPartition, OffsetAndMetadata> offsets = byCheckpoint.getOrDefault(checkpoint, Map.of());
        byCheckpoint.headMap(checkpoint, true).clear();
        if (offsets.isEmpty()) {
            return;
        }
        try {
            admin = admin == null ? Admin.create(client) : admin;
            lastCommit = admin.alterConsumerGroupOffsets(name, offsets).all().whenComplete((done, e) -> warnOnce(e));
        } catch (KafkaException e) {
            warnOnce(e);
        }
    }

    private void warnOnce(@Nullable Throwable failure) {
        if (failure != null && !warned.getAndSet(true)) {
            LOG.warn(
                    "Kafka took no offsets for the consumer group {}, so its lag may be out of date: {}",
                    name,
                    failure.toString());
        }
    }

    /** A commit takes two requests, and a client that is closing would not send the second. */
    @Override
    public void close() {
        try {
            lastCommit.get(LAST_COMMIT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            warnOnce(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            if (admin != null) {
                admin.close(Duration.ZERO);
            }
        }
    }
}
