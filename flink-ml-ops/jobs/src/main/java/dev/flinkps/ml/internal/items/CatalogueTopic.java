package dev.flinkps.ml.internal.items;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.retrieve.Catalogue;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.topic.TopicDecoder;
import dev.flinkps.ml.internal.topic.TopicValue;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A topic with a record for each change of an item. Its value is a JSON object, and a record without a value deletes the item that had its key. */
public final class CatalogueTopic implements CatalogueSource {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final long NANOS_FOR_PARTITIONS = 2_000_000_000L;

    private static final byte[] JSON_NULL = "null".getBytes(UTF_8);

    private final KafkaTopic topic;
    private final Ids ids;
    private final Consumer<String> problems;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final TopicDecoder decoder;

    /** The items whose keys are not their ids, by those keys. */
    private final Map<String, String> namesOfKeys = new HashMap<>();

    private Map<TopicPartition, Long> firstEnds = Map.of();
    private long lookAtNanos = System.nanoTime();

    /** @param problems hears of each record that is left out */
    public CatalogueTopic(KafkaTopic topic, Ids ids, Consumer<String> problems) {
        this.topic = topic;
        this.ids = ids;
        this.problems = problems;
        decoder = new TopicDecoder(
                topic,
                RecordFormat.jsonLines().withLabels(Labels.OPTIONAL).unwrap().forSampling(),
                null);
        Properties settings = topic.properties(Map.of(
                "isolation.level",
                "read_committed",
                "fetch.max.wait.ms",
                "200",
                "metadata.max.age.ms",
                "2000",
                "allow.auto.create.topics",
                "false"));
        // Each server reads all of it, whatever group the settings name.
        settings.remove("group.id");
        settings.putAll(Map.of("enable.auto.commit", "false", "auto.offset.reset", "earliest"));
        consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    @Override
    public void update(Catalogue catalogue) throws IOException {
        try {
            if (firstEnds.isEmpty() || System.nanoTime() - lookAtNanos > 0) {
                List<TopicPartition> partitions = consumer.partitionsFor(topic.name()).stream()
                        .map(partition -> new TopicPartition(topic.name(), partition.partition()))
                        .toList();
                Require.that(!partitions.isEmpty(), topic + ": there is no such topic.");
                consumer.assign(partitions);
                firstEnds = firstEnds.isEmpty() ? consumer.endOffsets(partitions) : firstEnds;
                lookAtNanos = System.nanoTime() + NANOS_FOR_PARTITIONS;
            }
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                try {
                    take(record, catalogue);
                } catch (BadLine | BadInputException e) {
                    problems.accept("The item at " + record.topic() + "-" + record.partition() + "@" + record.offset()
                            + " is left out: " + e.getMessage());
                }
            }
            if (!catalogue.isWhole()
                    && firstEnds.entrySet().stream()
                            .allMatch(end -> consumer.position(end.getKey()) >= end.getValue())) {
                catalogue.complete();
            }
        } catch (KafkaException e) {
            throw new IOException(topic + " cannot be read: " + e.getMessage(), e);
        }
    }

    private void take(ConsumerRecord<byte[], byte[]> record, Catalogue catalogue) throws BadLine {
        String key = decoder.idOf(record.key())
                .map(text -> RowCells.spelled(text.replaceFirst("^\"([^\"\\\\]+)\"$", "$1")))
                .orElse("");
        String before = namesOfKeys.getOrDefault(key, key);
        // A console producer can send a null only as its text.
        if (record.value() == null || Arrays.equals(record.value(), JSON_NULL)) {
            namesOfKeys.remove(key);
            catalogue.remove(Ids.nameOf(before));
            return;
        }
        TopicValue value = decoder.valueOf(record.value());
        String text = RowCells.spelled(value.excerpt());
        boolean isOnlyId = value.isAbsent() || text.equals(key);
        TableRow row = isOnlyId ? null : value.cells();
        if (!isOnlyId && row == null) {
            throw new BadLine("it is a change event, and no row. Unwrap such events in Kafka Connect");
        }
        RowCells cells = row == null ? RowCells.NONE : RowCells.of(row, null);
        String id = ids.among(cells.names()).map(cells::text).orElse(key);
        if (id.isEmpty() && key.isEmpty()) {
            throw new BadLine("it has no key, and " + ids.lackIn(cells.names()));
        }
        String name = Ids.nameOf(id);
        // Every item has its id under one name, for the filters.
        String column = ids.names().get(0);
        String own = ids.among(cells.names()).orElse(column);
        catalogue.put(name, cells.only(other -> !other.equals(own)).plus(column, name));
        if (!key.isEmpty() && !name.equals(before)) {
            // A key that only now gets an item may be the id of another.
            Optional.ofNullable(namesOfKeys.put(key, name)).ifPresent(catalogue::remove);
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
