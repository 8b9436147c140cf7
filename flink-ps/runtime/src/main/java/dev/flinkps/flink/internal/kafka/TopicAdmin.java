package dev.flinkps.flink.internal.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.flinkps.data.BadInputException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks Kafka's brokers about one topic. */
public final class TopicAdmin implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final long PAUSE_MILLIS = 20;

    private final String name;
    private final Admin admin;

    private TopicAdmin(TopicAddress topic) {
        String millis = String.valueOf(TIMEOUT.toMillis());
        name = topic.name();
        Properties settings = topic.properties(Map.of("request.timeout.ms", millis));
        // Kafka refuses a limit for the whole call that is below the one for a request.
        settings.putIfAbsent("default.api.timeout.ms", settings.getProperty("request.timeout.ms", millis));
        admin = Admin.create(settings);
    }

    public static void requireExists(TopicAddress topic) throws InterruptedException {
        try (TopicAdmin admin = new TopicAdmin(topic)) {
            admin.partitions();
        } catch (ExecutionException | KafkaException e) {
            throw explained(topic, e);
        }
    }

    public static void createIfMissing(TopicAddress topic) throws InterruptedException {
        try (TopicAdmin admin = new TopicAdmin(topic)) {
            if (!admin.exists()) {
                admin.create();
            }
            admin.awaitLeaders();
        } catch (ExecutionException | KafkaException e) {
            throw explained(topic, e);
        }
    }

    /** All records of a version have one key, so compaction would keep only the last. */
    public static void requireUncompacted(TopicAddress topic) throws InterruptedException {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
        try (TopicAdmin admin = new TopicAdmin(topic)) {
            Config config = requireNonNull(
                    admin.admin.describeConfigs(List.of(resource)).all().get().get(resource));
            if (String.valueOf(config.get("cleanup.policy").value()).contains("compact")) {
                throw new BadInputException(
                        topic + " is compacted, which would destroy versions. Set its cleanup.policy to delete.");
            }
        } catch (ExecutionException | KafkaException e) {
            // Publishing needs no right to read a topic's settings, and a broker may not know those of a new topic yet.
            if (!(e.getCause() instanceof AuthorizationException
                    || e.getCause() instanceof UnknownTopicOrPartitionException)) {
                throw explained(topic, e);
            }
        }
    }

    private static BadInputException explained(TopicAddress topic, Exception e) {
        Throwable cause = e.getCause() == null ? e : e.getCause();
        return new BadInputException(
                topic
                        + (cause instanceof UnknownTopicOrPartitionException
                                ? ": there is no such topic."
                                : " cannot be reached: " + cause.getMessage()),
                cause);
    }

    private List<TopicPartition> partitions() throws ExecutionException, InterruptedException {
        return requireNonNull(admin.describeTopics(List.of(name))
                        .allTopicNames()
                        .get()
                        .get(name))
                .partitions()
                .stream()
                .map(info -> new TopicPartition(name, info.partition()))
                .toList();
    }

    private boolean exists() throws ExecutionException, InterruptedException {
        try {
            partitions();
            return true;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return false;
            }
            throw e;
        }
    }

    private void create() throws ExecutionException, InterruptedException {
        try {
            admin.createTopics(List.of(new NewTopic(name, Optional.empty(), Optional.empty())))
                    .all()
                    .get();
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
    }

    /**
     * A new topic is announced before its leaders have opened its logs. If a leader refuses a producer's first batch
     * and then takes the second, it refuses the first for good as out of order (KAFKA-15591). Only a leader with an
     * open log tells an offset.
     */
    private void awaitLeaders() throws ExecutionException, InterruptedException {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        while (true) {
            try {
                admin.listOffsets(partitions().stream().collect(toMap(part -> part, part -> OffsetSpec.latest())))
                        .all()
                        .get();
                return;
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof RetriableException) || System.nanoTime() - deadline > 0) {
                    throw e;
                }
                Thread.sleep(PAUSE_MILLIS);
            }
        }
    }

    @Override
    public void close() {
        admin.close();
    }
}
