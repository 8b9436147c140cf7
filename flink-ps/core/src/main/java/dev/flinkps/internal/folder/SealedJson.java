package dev.flinkps.internal.folder;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.internal.wire.Seal;
import dev.flinkps.internal.wire.WireWriter;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.Map;

/** A JSON object with a checksum among its fields. That covers the values, and not the layout, such as line ends. */
public final class SealedJson {
    public static final ObjectMapper JSON = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(
                    DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
            .build();

    private static final String FIELD = "checksum";
    private static final int MAX_SMALL_FILE_BYTES = 1 << 16;

    private SealedJson() {}

    public static ObjectNode of(Object value) throws IOException {
        // As a reader will see it. A NaN, for one, becomes a string.
        ObjectNode json = (ObjectNode) JSON.readTree(JSON.writeValueAsBytes(value));
        return json.put(FIELD, checksumOf(json));
    }

    /** Version 1 of each format has no checksum. */
    public static boolean isIntact(JsonNode json) {
        return json.has(FIELD)
                ? json.path(FIELD).asText().equals(checksumOf(json))
                : json.path("version").asInt() == 1;
    }

    /** A number in a small file of this format version, or 0 if the file cannot be understood. */
    public static long numberIn(Folder folder, String file, int version, String field) throws IOException {
        try (InputStream in = folder.open(file)) {
            JsonNode json = JSON.readTree(in.readNBytes(MAX_SMALL_FILE_BYTES));
            boolean known =
                    json.has(FIELD) && isIntact(json) && json.path("version").asInt() == version;
            return known ? json.path(field).asLong() : 0;
        } catch (JsonProcessingException e) {
            return 0;
        }
    }

    private static String checksumOf(JsonNode json) {
        WireWriter out = new WireWriter();
        json.properties().stream()
                .filter(field -> !field.getKey().equals(FIELD))
                .forEach(field -> write(field, out));
        return HexFormat.of().toHexDigits(Seal.checksumOf(out.array(), 0, out.size()));
    }

    private static void write(Map.Entry<String, JsonNode> field, WireWriter out) {
        write(field.getValue(), out.text(field.getKey()));
    }

    private static void write(JsonNode value, WireWriter out) {
        if (value.isObject()) {
            out.list(value.properties(), field -> write(field, out));
        } else if (value.isArray()) {
            out.number(value.size());
            value.forEach(element -> write(element, out));
        } else if (value.isFloatingPointNumber()) {
            // Versions of Java differ in how they print a double.
            out.number(Double.doubleToLongBits(value.doubleValue()));
        } else {
            out.text(value.asText());
        }
    }
}
