package dev.flinkps.cli.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A value in a request's text. Its own text is kept, so that its numbers are read just as they would be from a file. */
final class JsonValue {
    /** Python writes a missing number as NaN. */
    static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private static final Pattern ENTRY = Pattern.compile(
            "(?i)\\[\\s*+[^\\[\\]{]|\\{\\s*+\"(key|value)\"|\\{\\s*+\"name\"\\s*+:\\s*+\"[^\"]*+\"\\s*+,\\s*+\"value\"");
    private static final int[] NO_LIST = {};

    private final String source;
    private final int from;
    private final int to;

    /** Where each element of a list starts, and then where the closing bracket is. */
    private final int[] starts;

    private JsonValue(String source, int from, int to, int[] starts) {
        this.source = source;
        this.from = from;
        this.to = to;
        this.starts = starts;
    }

    /** Takes the parser from the value's first token to its last. */
    static JsonValue read(JsonParser json, String source) throws IOException {
        int from = startOf(json);
        int[] starts = NO_LIST;
        if (json.currentToken() == JsonToken.START_ARRAY) {
            IntStream.Builder found = IntStream.builder();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                found.add(startOf(json));
                json.skipChildren();
            }
            starts = found.add(startOf(json)).build().toArray();
        }
        json.skipChildren().finishToken();
        return new JsonValue(source, from, (int) json.currentLocation().getCharOffset(), starts);
    }

    /** Makes something of a body's text. */
    interface Reader<T> {
        T read(String text) throws IOException;
    }

    /** Refuses a body that is no JSON. */
    static <T> T parsing(byte[] body, Reader<T> reader) {
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString();
            return reader.read(text.startsWith("\uFEFF") ? text.substring(1) : text);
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

    static int startOf(JsonParser json) {
        return (int) json.currentTokenLocation().getCharOffset();
    }

    static String quoted(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    String text() {
        return source.substring(from, to);
    }

    boolean isList() {
        return starts.length > 0;
    }

    /** The number of its elements, which is 0 if it is no list. */
    int size() {
        return Math.max(0, starts.length - 1);
    }

    String element(int place) {
        int end = place + 1 < size() ? source.lastIndexOf(',', starts[place + 1]) : starts[place + 1];
        return source.substring(starts[place], end);
    }

    /** The one value in a list such as ["a"], and any other text as it is. */
    static String unwrapped(String text) {
        if (!text.startsWith("[")) {
            return text;
        }
        try (JsonParser json = JSON.createParser(text)) {
            json.nextToken();
            JsonValue list = read(json, text);
            return list.size() == 1 && !list.holdsLists() && !list.holdsObjects() ? list.element(0) : text;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether it starts as a map does that is written as a list: with a pair, or with an object of a key and a value. */
    boolean startsWithEntry() {
        return size() > 0 && ENTRY.matcher(source).region(starts[0], starts[1]).lookingAt();
    }

    boolean holdsLists() {
        return holdsAny("[");
    }

    boolean holdsObjects() {
        return holdsAny("{");
    }

    /** Whether an element is a string, a number or a flag. */
    boolean holdsSingleValues() {
        return holdsAny("\"-0123456789tfI");
    }

    private boolean holdsAny(String firstCharacters) {
        return IntStream.range(0, size()).anyMatch(place -> firstCharacters.indexOf(source.charAt(starts[place])) >= 0);
    }
}
