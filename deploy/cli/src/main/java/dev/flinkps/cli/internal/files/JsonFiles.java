package dev.flinkps.cli.internal.files;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;

/** The command line's own small files, each a record with a version. */
public final class JsonFiles {
    private static final ObjectMapper JSON = new ObjectMapper()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES);

    private JsonFiles() {}

    public static byte[] write(Object value) throws IOException {
        return JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(value);
    }

    public static <T> T read(byte[] bytes, String file, Class<T> type, int version) throws IOException {
        try {
            JsonNode json = JSON.readTree(bytes);
            Require.that(json.has("version"), file + " is damaged: it has no version.");
            Require.that(
                    json.get("version").asInt() == version,
                    file + " has format version " + json.get("version") + ", but this release reads version " + version
                            + ".");
            return JSON.treeToValue(json, type);
        } catch (JsonProcessingException e) {
            throw new BadInputException(file + " is damaged: " + e.getOriginalMessage(), e);
        }
    }
}
