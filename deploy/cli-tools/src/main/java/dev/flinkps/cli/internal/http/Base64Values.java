package dev.flinkps.cli.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;

/** TensorFlow Serving's clients may send any string as an object whose only key is "b64". */
final class Base64Values {
    private Base64Values() {}

    /** The same JSON, with a plain string in place of each such object. */
    static String decodedIn(String text) throws IOException {
        if (!text.contains("\"b64\"")) {
            return text;
        }
        StringBuilder plain = new StringBuilder();
        int copied = 0;
        try (JsonParser json = JsonValue.JSON.createParser(text)) {
            JsonToken token = json.nextToken();
            while (token != null) {
                int from = JsonValue.startOf(json);
                if (token != JsonToken.START_OBJECT) {
                    token = json.nextToken();
                    continue;
                }
                String encoded = "b64".equals(json.nextFieldName()) ? json.nextTextValue() : null;
                if (encoded != null && json.nextToken() == JsonToken.END_OBJECT) {
                    plain.append(text, copied, from).append(JsonValue.quoted(decoded(encoded, json)));
                    copied = JsonValue.startOf(json) + 1;
                }
                token = json.currentToken();
            }
        }
        return plain.append(text, copied, text.length()).toString();
    }

    private static String decoded(String encoded, JsonParser json) {
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(Base64.getDecoder().decode(encoded)))
                    .toString();
        } catch (IllegalArgumentException | CharacterCodingException e) {
            throw new BadInputException(
                    "The \"b64\" value at " + json.getParsingContext().pathAsPointer()
                            + " is not Base64 of UTF-8 text.",
                    e);
        }
    }
}
