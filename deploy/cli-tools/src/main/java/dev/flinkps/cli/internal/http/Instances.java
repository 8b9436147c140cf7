package dev.flinkps.cli.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.flinkps.cli.internal.terminal.Flags;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * The body of a request.
 *
 * @param records the text of an object, or the content of a string, for each record
 * @param byColumn whether they came as "inputs" with a list for each column
 * @param top how many items to recommend
 */
record Instances(List<String> records, boolean byColumn, int top) {
    private static final int USUAL_TOP = 10;
    private static final int HIGHEST_TOP = 1000;
    private static final Set<String> NAMING_KEYS = Set.of("signature_name", "id", "model_name");
    private static final String EXPECTED =
            "The body must be a JSON object with either a list \"instances\" or an object \"inputs\"";

    static Instances of(byte[] body, InputColumns columns, int most, Budget.Account account, boolean takesTop) {
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString();
            text = text.startsWith("\uFEFF") ? text.substring(1) : text;
            text = columns.hasFieldB64() ? text : Base64Values.decodedIn(text);
            try (JsonParser json = JsonValue.JSON.createParser(text)) {
                return parse(json, new RequestRecords(text, columns, most, account), takesTop);
            }
        } catch (CharacterCodingException e) {
            throw new BadInputException("The body is not UTF-8, as JSON must be.", e);
        } catch (JsonProcessingException e) {
            throw new BadInputException(
                    "The body is not valid JSON: " + e.getOriginalMessage().replaceFirst("(?s) \\(start marker.*", "")
                            + ".",
                    e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Instances parse(JsonParser json, RequestRecords reader, boolean takesTop) throws IOException {
        List<String> records = null;
        boolean byColumn = false;
        int top = USUAL_TOP;
        Require.that(json.nextToken() == JsonToken.START_OBJECT, EXPECTED + ".");
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String name = json.currentName();
            JsonToken value = json.nextToken();
            if (name.equals("instances") || name.equals("inputs")) {
                byColumn = name.equals("inputs") && value == JsonToken.START_OBJECT;
                Require.that((byColumn || value == JsonToken.START_ARRAY) && records == null, EXPECTED + ".");
                records = byColumn ? reader.readColumns(json) : reader.readRows(json, takesTop);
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
        if (records == null) {
            throw new BadInputException(EXPECTED + ".");
        }
        return new Instances(records, byColumn, top);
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

    /** The key of the answer's list. KServe takes a list named "inputs" for instances, and so answers it with predictions. */
    String answerKey() {
        return byColumn ? "outputs" : "predictions";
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
