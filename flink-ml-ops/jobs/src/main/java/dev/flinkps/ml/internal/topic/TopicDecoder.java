package dev.flinkps.ml.internal.topic;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.internal.parser.DebeziumParser;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.registry.RegistryClient;
import dev.flinkps.ml.internal.registry.RegistryRecords;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Reads the keys and the values of one topic's records, with the help of its schema registry if it has one. One thread uses it at a time. */
public final class TopicDecoder {
    /** For a command that somebody is waiting for. */
    public static final Duration PATIENCE = Duration.ofMinutes(1);

    private static final int MOST_KEY_BYTES = 1024;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Format format;
    private final RecordParser parser;
    private final RecordParser ofChanges;
    private final TopicKeys keys;
    private final @Nullable RegistryRecords registry;

    /** Without a patience, it waits for the registry for ever. */
    public TopicDecoder(KafkaTopic topic, Format format, @Nullable Duration patience) {
        this.format = format;
        parser = format.parser();
        ofChanges = parser instanceof DebeziumParser ? parser : new DebeziumParser(parser);
        keys = TopicKeys.of(topic);
        Properties settings = topic.properties(Map.of());
        boolean hasRegistry = settings.containsKey(RegistryClient.URL);
        if (!hasRegistry && (format.is(FormatKind.AVRO) || format.is(FormatKind.PROTOBUF))) {
            throw new BadInputException(
                    "A topic in " + format.kind() + " needs `schema-registry`, which has its schemas.");
        }
        registry = hasRegistry && format.isJson() ? new RegistryRecords(settings, patience) : null;
    }

    public TopicValue valueOf(byte @Nullable [] value) {
        if (registry == null || value == null || RegistryRecords.headerOf(value) == 0) {
            return new TopicValue(value, format, parser);
        }
        try {
            RegistryRecords.Json json = registry.decode(value, true);
            return new TopicValue(json.bytes(), format, json.isEnvelope() ? ofChanges : parser);
        } catch (BadLine e) {
            return new TopicValue(value, format, parser).damaged(e);
        }
    }

    /** Empty for a key that is missing or very long. A key of the registry with a single field stands for that field. */
    public Optional<String> idOf(byte @Nullable [] key) {
        if (key == null || key.length > MOST_KEY_BYTES) {
            return Optional.empty();
        }
        // A number of up to three bytes would name the schema 0.
        if (registry != null
                && keys == TopicKeys.BY_CONTENT
                && RegistryRecords.headerOf(key) > 0
                && ByteBuffer.wrap(key).getInt(1) != 0) {
            try {
                JsonNode whole = JSON.readTree(registry.decode(key, false).bytes());
                JsonNode only =
                        whole.isObject() && whole.size() == 1 ? whole.elements().next() : whole;
                return Optional.of(only.isValueNode() ? only.asText() : only.toString());
            } catch (BadLine | IOException e) {
                // It only looks like one of the registry's.
            }
        }
        return Optional.of(keys.idOf(key));
    }

    /** For how long it has been waiting for the registry, or 0. Any thread may ask. */
    public long secondsWaited() {
        return registry == null ? 0 : registry.secondsWaited();
    }
}
