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
import java.util.List;
import java.util.regex.Pattern;

/** Reads a record that is one JSON object. */
public final class JsonRecords {
    /** A brace or a bracket alone does not show JSON, since an id may be {7C9E6679-7425} or [deleted]. */
    private static final Pattern START = Pattern.compile("\\{\\s*+(?:[\"'}]|$)|\\[\\s*+(?:[\"'{\\[]|[0-9]++\\s*+,|$)");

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

    /** Whether the line is meant as JSON, valid or not. */
    public static boolean looksLikeJson(String line) {
        String bare = Cells.trim(line);
        return (bare.startsWith("{") || bare.startsWith("["))
                && START.matcher(bare).lookingAt();
    }

    /** Adds the single values at the top of the object to the cells, and their names, as they count, to the names. */
    public static void readSingleValues(byte[] text, int start, int end, List<String> names, List<String> cells)
            throws BadLine {
        read(text, start, end, json -> {
            while (json.nextToken() == JsonToken.FIELD_NAME) {
                String name = Cells.normalized(json.currentName());
                if (json.nextToken().isScalarValue()) {
                    names.add(name);
                    cells.add(json.currentToken() == JsonToken.VALUE_NULL ? "" : Cells.trim(json.getText()));
                }
                json.skipChildren();
            }
        });
    }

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
