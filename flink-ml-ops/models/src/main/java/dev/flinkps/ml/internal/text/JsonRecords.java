package dev.flinkps.ml.internal.text;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reads a record that is one JSON object. */
public final class JsonRecords {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            // Python writes a missing number as NaN.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(32)
                    .maxNameLength(1024)
                    .build())
            .build();

    /** Gets the parser at the start of the object, and leaves it at the end. */
    public interface Fields {
        void read(JsonParser json) throws IOException, BadLine;
    }

    private JsonRecords() {}

    public static void read(byte[] text, int start, int end, Fields fields) throws BadLine {
        try (JsonParser json = JSON.createParser(Cells.trim(Cells.decode(text, start, end)))) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                throw new BadLine("the record is not a JSON object, as each line must be");
            }
            fields.read(json);
            if (json.nextToken() != null) {
                throw new BadLine("the record goes on after its JSON object");
            }
        } catch (JsonProcessingException e) {
            throw new BadLine("the record is not valid JSON: "
                    + e.getOriginalMessage()
                            .replaceFirst("(?s)[:(].*", "")
                            .replaceAll("\\p{C}", "?")
                            .strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
