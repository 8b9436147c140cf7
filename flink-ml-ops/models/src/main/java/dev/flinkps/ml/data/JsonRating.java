package dev.flinkps.ml.data;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The single values at the top of a JSON object, with their names in lower case. */
record JsonRating(List<String> names, List<String> cells) {
    /** A brace or a bracket alone does not show JSON, since an id may be {7C9E6679-7425} or [deleted]. */
    private static final Pattern START = Pattern.compile("\\{\\s*+(?:[\"'}]|$)|\\[\\s*+(?:[\"'{\\[]|[0-9]++\\s*+,|$)");

    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            // Python writes a missing number as NaN.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    /** Whether the line is meant as JSON, valid or not. */
    static boolean looksLikeJson(String line) {
        String bare = Cells.trim(line);
        return (bare.startsWith("{") || bare.startsWith("["))
                && START.matcher(bare).lookingAt();
    }

    static JsonRating of(String line) throws BadLine {
        JsonRating record = new JsonRating(new ArrayList<>(), new ArrayList<>());
        try (JsonParser json = JSON.createParser(Cells.trim(line))) {
            boolean isObject = json.nextToken() == JsonToken.START_OBJECT;
            while (isObject && json.nextToken() == JsonToken.FIELD_NAME) {
                String name = Cells.normalized(json.currentName());
                JsonToken value = json.nextToken();
                if (value.isScalarValue()) {
                    record.names.add(name);
                    record.cells.add(value == JsonToken.VALUE_NULL ? "" : Cells.trim(json.getText()));
                }
                json.skipChildren();
            }
            if (!isObject || json.nextToken() != null) {
                throw new BadLine("the record is not one JSON object, as each line of ratings in JSON must be");
            }
        } catch (IOException e) {
            throw new BadLine("the record is not valid JSON, with one object on each line");
        }
        return record;
    }
}
