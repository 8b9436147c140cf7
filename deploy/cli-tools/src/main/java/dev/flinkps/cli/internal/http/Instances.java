package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.flinkps.cli.internal.terminal.Flags;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The body of a request.
 *
 * @param records the text of an object, or the content of a string, for each record
 * @param byColumn whether they came as "inputs" with a list for each column
 * @param context the text of an object with the columns that all records share, or null
 * @param options null unless it asks for recommendations
 */
record Instances(
        List<String> records,
        boolean byColumn,
        @Nullable String context,
        @Nullable RecommendOptions options) {
    private static final Set<String> NAMING_KEYS = Set.of("signature_name", "id", "model_name");
    private static final String EXPECTED =
            "The body must be a JSON object with either a list \"instances\" or an object \"inputs\"";

    static Instances of(byte[] body, InputColumns columns, int most, Budget.Account account, boolean recommends) {
        return JsonValue.parsing(body, text -> of(text, columns, most, account, recommends));
    }

    static Instances of(String body, InputColumns columns, int most, Budget.Account account, boolean recommends)
            throws IOException {
        String text = columns.hasFieldB64() ? body : Base64Values.decodedIn(body);
        try (JsonParser json = JsonValue.JSON.createParser(text)) {
            return parse(json, text, new RequestRecords(text, columns, most, account), recommends);
        }
    }

    private static Instances parse(JsonParser json, String text, RequestRecords reader, boolean recommends)
            throws IOException {
        List<String> records = null;
        boolean byColumn = false;
        String context = null;
        RecommendOptions options = recommends ? new RecommendOptions() : null;
        Require.that(json.nextToken() == JsonToken.START_OBJECT, EXPECTED + ".");
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String name = json.currentName();
            JsonToken value = json.nextToken();
            if (name.equals("instances") || name.equals("inputs")) {
                byColumn = name.equals("inputs") && value == JsonToken.START_OBJECT;
                Require.that((byColumn || value == JsonToken.START_ARRAY) && records == null, EXPECTED + ".");
                records = byColumn ? reader.readColumns(json) : reader.readRows(json, recommends);
            } else if (name.equals("context")) {
                Require.that(
                        context == null && (value == JsonToken.START_OBJECT || value == JsonToken.VALUE_NULL),
                        "\"context\" must be one object, whose fields name columns.");
                context = value == JsonToken.VALUE_NULL
                        ? null
                        : JsonValue.read(json, text).text();
            } else if (options != null && RecommendOptions.KEYS.contains(name)) {
                options.add(name, JsonValue.read(json, text).text());
            } else {
                requireIdle(name, json, recommends);
            }
        }
        Require.that(json.nextToken() == null, EXPECTED + ", and nothing after it.");
        if (records == null) {
            throw new BadInputException(EXPECTED + ".");
        }
        return new Instances(records, byColumn, context, options);
    }

    /** Clients of KServe and TensorFlow Serving send some keys that ask for nothing. Any other asks for what would not be done. */
    private static void requireIdle(String key, JsonParser json, boolean recommends) throws IOException {
        JsonToken value = json.currentToken();
        boolean idle = key.equals("parameters")
                ? value == JsonToken.VALUE_NULL
                        || (value == JsonToken.START_OBJECT && json.nextToken() == JsonToken.END_OBJECT)
                : NAMING_KEYS.contains(key) && value.isScalarValue();
        if (!idle) {
            throw new BadInputException("The request has the key \"" + key
                    + "\", which this path has no use for. It takes \"instances\" and \"context\""
                    + (recommends ? ", and " + RecommendOptions.KEYS + "." : "."));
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
