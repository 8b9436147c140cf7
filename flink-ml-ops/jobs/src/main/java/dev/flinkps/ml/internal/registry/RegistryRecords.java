package dev.flinkps.ml.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.avro.AvroJson;
import dev.flinkps.ml.internal.protobuf.ProtoSchema;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Turns a key or a value with a registry's header into JSON, by the schema that it was written with. One thread uses it at a time. */
public final class RegistryRecords {
    private static final int MOST_SCHEMAS = 1000;
    private static final int MOST_REFERENCES = 100;
    /** A schema that one node of a registry has just taken may be unknown to the next for a moment. */
    private static final int TRIES_FOR_A_NEW_SCHEMA = 5;

    private static final long NANOS_BETWEEN_TRIES = 400_000_000;
    private static final long NANOS_TO_STAY_UNKNOWN = 60_000_000_000L;

    /** The flag says whether it is one of Debezium's change events. */
    public record Json(byte[] bytes, boolean isEnvelope) {}

    private interface Decoder {
        Json decode(byte[] bytes, int offset) throws BadLine;
    }

    private final RegistryClient registry;
    private final Map<String, Decoder> decoders = new HashMap<>();
    /** When each schema was last found missing. */
    private final Map<String, Long> unknown = new HashMap<>();

    /** The settings are those of a topic, and name a registry. Without a patience, it waits for that for ever. */
    public RegistryRecords(Properties settings, @Nullable Duration patience) {
        registry = new RegistryClient(settings, patience);
    }

    /** Its length, or 0 for none. It is a 0 and a schema id of four bytes, or a 1 and a GUID of sixteen. No JSON starts with either. */
    public static int headerOf(byte[] bytes) {
        return bytes.length >= 5 && bytes[0] == 0 ? 5 : bytes.length >= 17 && bytes[0] == 1 ? 17 : 0;
    }

    /** For how long it has been waiting for the registry, or 0. Any thread may ask. */
    public long secondsWaited() {
        return registry.secondsWaited();
    }

    /**
     * The bytes must have a header.
     *
     * @param isSure whether they cannot be something else that only looks like one, such as a number
     * @throws BadInputException if the registry refuses, or has a schema that cannot be read. That is no fault of the record
     */
    public Json decode(byte[] bytes, boolean isSure) throws BadLine {
        ByteBuffer header = ByteBuffer.wrap(bytes);
        String path =
                header.get() == 0 ? "ids/" + header.getInt() : "guids/" + new UUID(header.getLong(), header.getLong());
        Decoder decoder = decoders.get(path);
        if (decoder == null) {
            decoder = decoderOf(fetch(path, isSure), path);
            if (decoders.size() == MOST_SCHEMAS) {
                decoders.clear();
            }
            decoders.put(path, decoder);
        }
        return decoder.decode(bytes, header.position());
    }

    private static String nameOf(String path) {
        return "schema " + path.substring(path.indexOf('/') + 1);
    }

    private JsonNode fetch(String path, boolean isSure) throws BadLine {
        Long missed = unknown.get(path);
        if (missed == null || System.nanoTime() - missed > NANOS_TO_STAY_UNKNOWN) {
            // Damaged records have another id each, and must not hold the topic up.
            for (int left = isSure && unknown.size() < TRIES_FOR_A_NEW_SCHEMA ? TRIES_FOR_A_NEW_SCHEMA : 1;
                    left > 0;
                    left--) {
                Optional<JsonNode> found = registry.get("/schemas/" + path);
                if (found.isPresent()) {
                    unknown.remove(path);
                    return found.get();
                }
                LockSupport.parkNanos(left > 1 ? NANOS_BETWEEN_TRIES : 0);
            }
            unknown.values()
                    .removeIf(
                            time -> unknown.size() > MOST_SCHEMAS || System.nanoTime() - time > NANOS_TO_STAY_UNKNOWN);
            unknown.put(path, System.nanoTime());
        }
        throw new BadLine("the registry has no " + nameOf(path));
    }

    private Decoder decoderOf(JsonNode schema, String path) {
        String text = schema.path("schema").asText();
        String type = schema.path("schemaType").asText("AVRO");
        if (type.equals("JSON")) {
            return (bytes, offset) -> new Json(Arrays.copyOfRange(bytes, offset, bytes.length), false);
        }
        try {
            Map<String, String> references = new LinkedHashMap<>();
            addReferences(schema, references, new HashSet<>());
            if (type.equals("PROTOBUF")) {
                ProtoSchema messages = new ProtoSchema(text, references);
                return (bytes, offset) -> new Json(messages.toJson(bytes, offset), messages.hasEnvelope());
            }
            Schema.Parser parser = new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
            references.values().stream().distinct().forEach(parser::parse);
            AvroJson values = new AvroJson(parser.parse(text));
            return (bytes, offset) -> decodeAvro(values, bytes, offset);
        } catch (BadInputException e) {
            throw e;
        } catch (IllegalArgumentException | AvroRuntimeException e) {
            throw new BadInputException(
                    "The registry's " + nameOf(path) + " cannot be read: " + e.getMessage() + ".", e);
        }
    }

    /** Each comes after those that it needs. */
    private void addReferences(JsonNode schema, Map<String, String> texts, Set<String> seen) {
        for (JsonNode reference : schema.path("references")) {
            String name = reference.path("name").asText();
            if (seen.size() > MOST_REFERENCES) {
                throw new IllegalArgumentException("it has more than the limit of " + MOST_REFERENCES + " references");
            }
            if (seen.add(name)) {
                JsonNode other = registry.get("/subjects/"
                                + URLEncoder.encode(reference.path("subject").asText(), UTF_8)
                                        .replace("+", "%20") + "/versions/"
                                + reference.path("version").asInt())
                        .orElseThrow(() -> new IllegalArgumentException("the registry lacks its reference " + name));
                addReferences(other, texts, seen);
                texts.put(name, other.path("schema").asText());
            }
        }
    }

    private static Json decodeAvro(AvroJson values, byte[] bytes, int offset) throws BadLine {
        try {
            values.start(bytes, offset, bytes.length - offset);
            byte[] json = values.next();
            if (!values.hasEnded()) {
                throw new BadLine("its bytes go on after its Avro record");
            }
            return new Json(json, values.isEnvelope());
        } catch (IOException e) {
            throw new BadLine(String.valueOf(e.getMessage()));
        }
    }
}
