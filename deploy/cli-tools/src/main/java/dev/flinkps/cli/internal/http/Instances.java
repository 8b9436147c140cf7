package dev.flinkps.cli.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.flinkps.cli.internal.terminal.Flags;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * The body of a request.
 *
 * @param records each instance as it was sent: the text of an object, or the content of a string
 * @param top how many items to recommend
 */
record Instances(List<String> records, int top) {
    private static final int USUAL_TOP = 10;
    private static final int HIGHEST_TOP = 1000;
    private static final Set<String> NAMING_KEYS = Set.of("signature_name", "id", "model_name");
    private static final String EXPECTED = "The body must be a JSON object with a list \"instances\"";

    /** Python writes a missing number as NaN. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    /** An object's own text is kept, so that its numbers are read just as they would be from a file. */
    static Instances of(byte[] body, int most, boolean takesTop) {
        String text;
        try {
            text = UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString();
        } catch (CharacterCodingException e) {
            throw new BadInputException("The body is not UTF-8, as JSON must be.", e);
        }
        List<String> records = null;
        int top = USUAL_TOP;
        try (JsonParser json = JSON.createParser(text.startsWith("\uFEFF") ? " " + text.substring(1) : text)) {
            Require.that(json.nextToken() == JsonToken.START_OBJECT, EXPECTED + ".");
            while (json.nextToken() == JsonToken.FIELD_NAME) {
                String name = json.currentName();
                JsonToken value = json.nextToken();
                if (name.equals("instances") || name.equals("inputs")) {
                    Require.that(value == JsonToken.START_ARRAY && records == null, EXPECTED + ".");
                    records = recordsOf(json, text, most);
                } else if (takesTop && name.equals("top")) {
                    top = value == JsonToken.VALUE_NUMBER_INT ? json.getIntValue() : 0;
                    Require.that(
                            top >= 1 && top <= HIGHEST_TOP,
                            "\"top\" must be a whole number from 1 to " + HIGHEST_TOP + ".");
                } else {
                    requireIdle(name, json, takesTop);
                }
            }
            Require.that(json.nextToken() == null, EXPECTED + ", and nothing after it.");
        } catch (JsonProcessingException e) {
            throw new BadInputException(
                    "The body is not valid JSON: " + e.getOriginalMessage().replaceFirst("(?s) \\(start marker.*", "")
                            + ".",
                    e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (records == null) {
            throw new BadInputException(EXPECTED + ".");
        }
        return new Instances(records, top);
    }

    /** Clients of KServe and TensorFlow Serving send some keys that ask for nothing. Any other asks for what would not be done. */
    private static void requireIdle(String key, JsonParser json, boolean takesTop) throws IOException {
        JsonToken value = json.currentToken();
        boolean idle = key.equals("parameters")
                ? value == JsonToken.VALUE_NULL
                        || (value == JsonToken.START_OBJECT && json.nextToken() == JsonToken.END_OBJECT)
                : NAMING_KEYS.contains(key) && value.isScalarValue();
        if (!idle) {
            throw new BadInputException(
                    "The request has the key \"" + key + "\", which this path has no use for. It takes \"instances\""
                            + (takesTop ? " and \"top\"" : "") + ", and each instance holds all of its own columns.");
        }
    }

    private static List<String> recordsOf(JsonParser json, String text, int most) throws IOException {
        List<String> records = new ArrayList<>();
        for (JsonToken token = json.nextToken(); token != JsonToken.END_ARRAY; token = json.nextToken()) {
            if (records.size() == most) {
                throw new BadInputException("The request has more than the limit of " + most + " instances.");
            }
            if (token == JsonToken.START_OBJECT) {
                int from = (int) json.currentTokenLocation().getCharOffset();
                json.skipChildren();
                records.add(
                        text.substring(from, (int) json.currentTokenLocation().getCharOffset() + 1));
            } else if (token == JsonToken.VALUE_STRING) {
                records.add(json.getText());
            } else {
                throw new BadInputException("Instance " + records.size()
                        + " is neither an object, whose fields name the columns, nor a string with a record.");
            }
        }
        return records;
    }

    int size() {
        return records.size();
    }

    /** A bad record's message names its place, from 0. */
    <T> T read(int place, Function<String, T> read) {
        try {
            return read.apply(records.get(place));
        } catch (BadInputException e) {
            throw new BadInputException("Instance " + place + ": " + Flags.addTo(String.valueOf(e.getMessage())), e);
        }
    }
}
