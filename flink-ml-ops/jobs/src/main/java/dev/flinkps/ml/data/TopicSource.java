package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.internal.topic.TopicGroup;
import dev.flinkps.ml.internal.topic.TopicKeys;
import dev.flinkps.ml.internal.topic.TopicPositions;
import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.base.source.hybrid.HybridSource;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Flink's Kafka source, made so that it neither skips deleted records unasked nor hangs after a restore. After a backfill, each reader first signals the time of the seam. */
record TopicSource(
        KafkaSource<Arrival> kafka,
        boolean signalsEnd,
        KafkaTopic topic,
        @Nullable String group,
        @Nullable Long seamTime)
        implements Source<Arrival, KafkaPartitionSplit, KafkaSourceEnumState> {
    private static final KafkaSourceEnumState DAMAGED = new KafkaSourceEnumState(Set.of(), false);

    static Source<Arrival, ?, ?> of(KafkaTopic topic, Intake intake, StreamSettings settings) {
        Properties client = topic.properties(
                Map.of("isolation.level", "read_committed", "partition.discovery.interval.ms", "30000"));
        if (intake.isTimed()) {
            // With large fetches, a partition could wait so long for its turn that it would be taken for idle.
            client.putIfAbsent("fetch.max.bytes", String.valueOf(2 << 20));
            client.putIfAbsent("max.partition.fetch.bytes", String.valueOf(1 << 18));
        }
        String reset = client.getProperty("auto.offset.reset", "none").strip().toUpperCase(Locale.ROOT);
        if (!Set.of("NONE", "EARLIEST", "LATEST").contains(reset)) {
            throw new BadInputException("auto.offset.reset must be none, earliest or latest.");
        }
        // The connector must hand over a key's bytes, whatever they stand for.
        client.remove(TopicKeys.SETTING);
        TopicPositions.addTo(client);
        if (!client.containsKey("group.id")) {
            // The connector has no group to commit to, so the setting is for TopicGroup.
            client.remove("commit.offsets.on.checkpoint");
        }
        Backfill history = settings.backfill;
        KafkaSourceBuilder<Arrival> source = KafkaSource.<Arrival>builder()
                .setProperties(client)
                .setTopics(topic.name())
                .setStartingOffsets(
                        new Start(history == null ? offsetsFrom(settings.from) : new AfterSeam(history.seam()), reset))
                .setDeserializer(new KafkaRecords(topic, intake, history == null ? null : history.seam()));
        TopicSource records = new TopicSource(
                (settings.untilEnd ? source.setBounded(OffsetsInitializer.latest()) : source).build(),
                intake.isTimed(),
                topic,
                settings.group,
                history == null || settings.untilEnd ? null : history.seam().time());
        return history == null
                ? records
                : HybridSource.builder(history.sourceFor(intake))
                        .addSource(records)
                        .build();
    }

    /** A partition that has been added since the backfill began is read whole. */
    private record AfterSeam(Seam seam) implements OffsetsInitializer {
        @Override
        public Map<TopicPartition, Long> getPartitionOffsets(
                Collection<TopicPartition> partitions, PartitionOffsetsRetriever retriever) {
            return partitions.stream()
                    .collect(
                            Collectors.toMap(partition -> partition, partition -> seam.startOf(partition.partition())));
        }

        @Override
        @SuppressWarnings("deprecation") // The connector's signature.
        public org.apache.kafka.clients.consumer.OffsetResetStrategy getAutoOffsetResetStrategy() {
            return org.apache.kafka.clients.consumer.OffsetResetStrategy.NONE;
        }
    }

    private static OffsetsInitializer offsetsFrom(@Nullable Instant time) {
        if (time == null) {
            return OffsetsInitializer.earliest();
        }
        return time.equals(Instant.MAX)
                ? OffsetsInitializer.latest()
                : OffsetsInitializer.timestamp(time.toEpochMilli());
    }

    /** The connector takes {@code auto.offset.reset} from its starting offsets, whatever the settings say. */
    private record Start(OffsetsInitializer offsets, String reset) implements OffsetsInitializer {
        @Override
        public Map<TopicPartition, Long> getPartitionOffsets(
                Collection<TopicPartition> partitions, PartitionOffsetsRetriever retriever) {
            return offsets.getPartitionOffsets(partitions, retriever);
        }

        @Override
        @SuppressWarnings("deprecation") // The connector's signature.
        public org.apache.kafka.clients.consumer.OffsetResetStrategy getAutoOffsetResetStrategy() {
            return org.apache.kafka.clients.consumer.OffsetResetStrategy.valueOf(reset);
        }
    }

    @Override
    public Boundedness getBoundedness() {
        return kafka.getBoundedness();
    }

    @Override
    public SourceReader<Arrival, KafkaPartitionSplit> createReader(SourceReaderContext context) throws Exception {
        return new TopicReader(
                kafka.createReader(context),
                signalsEnd,
                groupFor(context),
                seamTime == null ? null : Arrival.seamAt(seamTime));
    }

    /** Null if the user has turned commits off, or has named a group, to which the connector commits. */
    private @Nullable TopicGroup groupFor(SourceReaderContext context) {
        Properties client = topic.properties(Map.of());
        if (client.containsKey("group.id")
                || !Boolean.parseBoolean(client.getProperty("commit.offsets.on.checkpoint", "true")
                        .strip())) {
            return null;
        }
        String job = context.metricGroup().getAllVariables().getOrDefault("<job_name>", "job");
        return new TopicGroup(group != null ? group : "flink-ps-" + job, client);
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> createEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context) {
        return kafka.createEnumerator(context);
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> restoreEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context, KafkaSourceEnumState state) throws IOException {
        if (DAMAGED.equals(state)) {
            return new DamagedEnumerator<>();
        }
        SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> restored = kafka.restoreEnumerator(context, state);
        return getBoundedness() == Boundedness.BOUNDED && state.initialDiscoveryFinished()
                ? new KnownPartitions(restored, context, List.copyOf(state.unassignedSplits()))
                : restored;
    }

    @Override
    public SimpleVersionedSerializer<KafkaPartitionSplit> getSplitSerializer() {
        return new Checksummed<>(kafka.getSplitSerializer(), null);
    }

    @Override
    public SimpleVersionedSerializer<KafkaSourceEnumState> getEnumeratorCheckpointSerializer() {
        return new Checksummed<>(kafka.getEnumeratorCheckpointSerializer(), DAMAGED);
    }

    /**
     * The connector tells readers that no more partitions will come only when it has found new ones, which after a restore it has
     * not (FLINK-31006). This hands out those that the checkpoint knows, and looks for no others.
     */
    private record KnownPartitions(
            SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> kafka,
            SplitEnumeratorContext<KafkaPartitionSplit> context,
            List<KafkaPartitionSplit> unassigned)
            implements SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> {
        private static final int NO_READER = -1;

        @Override
        public void start() {
            kafka.addSplitsBack(unassigned, NO_READER);
        }

        @Override
        public void addReader(int subtask) {
            kafka.addReader(subtask);
            context.signalNoMoreSplits(subtask);
        }

        @Override
        public void handleSplitRequest(int subtask, @Nullable String host) {}

        @Override
        public void addSplitsBack(List<KafkaPartitionSplit> splits, int subtask) {
            kafka.addSplitsBack(splits, subtask);
        }

        @Override
        public KafkaSourceEnumState snapshotState(long checkpoint) throws Exception {
            return kafka.snapshotState(checkpoint);
        }

        @Override
        public void close() throws IOException {
            kafka.close();
        }
    }
}
