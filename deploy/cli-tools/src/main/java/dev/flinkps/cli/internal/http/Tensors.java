package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.text.BadLine;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The body of a request in the V2 protocol. Its inputs are a tensor for each column, or a single one of whole records or of rows of values.
 *
 * @param id the client's, or null
 * @param outputs the names of those that it asks for. None stands for all
 */
record Tensors(List<Input> inputs, @Nullable String id, List<String> outputs) {
    private static final int MOST_TENSORS = 10_000;
    private static final String EXPECTED =
            "The body must be a JSON object with a list \"inputs\", each with its \"name\", its \"shape\" and its \"data\".";

    /** Its values are pieces of the request's text, each from its start to its end, so that numbers keep their digits. */
    record Input(String name, IntArrayList shape, String text, IntArrayList starts, IntArrayList ends) {
        int rows() {
            return shape.isEmpty() ? 1 : shape.getInt(0);
        }

        int columns() {
            return shape.size() < 2 ? 1 : shape.getInt(1);
        }

        /** Writes a list with an element for each row. That is a list too, unless it has a single value. */
        void appendRows(int rows, int columns, StringBuilder into) {
            into.append('[');
            for (int row = 0; row < rows; row++) {
                into.append(row > 0 ? "," : "").append(columns == 1 ? "" : "[");
                for (int at = row * columns; at < (row + 1) * columns; at++) {
                    into.append(at > row * columns ? "," : "").append(text, starts.getInt(at), ends.getInt(at));
                }
                into.append(columns == 1 ? "" : "]");
            }
            into.append(']');
        }
    }

    static Tensors of(String text) throws IOException {
        List<Input> inputs = new ArrayList<>();
        List<String> outputs = new ArrayList<>();
        String id = null;
        try (JsonParser json = JsonValue.JSON.createParser(text)) {
            Require.that(json.nextToken() == JsonToken.START_OBJECT, EXPECTED);
            while (json.nextToken() == JsonToken.FIELD_NAME) {
                String key = json.currentName();
                JsonToken value = json.nextToken();
                if (key.equals("inputs") || (key.equals("outputs") && value != JsonToken.VALUE_NULL)) {
                    Require.that(value == JsonToken.START_ARRAY, EXPECTED);
                    while (json.nextToken() != JsonToken.END_ARRAY) {
                        Require.that(
                                inputs.size() + outputs.size() < MOST_TENSORS,
                                "The request has more than the limit of " + MOST_TENSORS + " tensors.");
                        Input tensor = read(json, text, key.equals("inputs"));
                        var unused = key.equals("inputs") ? inputs.add(tensor) : outputs.add(tensor.name);
                    }
                } else {
                    Require.that(
                            Set.of("id", "parameters", "outputs", "model_name").contains(key),
                            "The request has the key " + BadLine.quoted(key)
                                    + ", which the V2 protocol does not have.");
                    id = key.equals("id") && value == JsonToken.VALUE_STRING ? json.getText() : id;
                    json.skipChildren();
                }
            }
            Require.that(!inputs.isEmpty() && json.nextToken() == null, EXPECTED);
        }
        return new Tensors(inputs, id, outputs);
    }

    private static Input read(JsonParser json, String text, boolean needsData) throws IOException {
        Require.that(json.currentToken() == JsonToken.START_OBJECT, EXPECTED);
        Input found = new Input("", new IntArrayList(), text, new IntArrayList(), new IntArrayList());
        Set<String> keys = new HashSet<>();
        String name = null;
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String key = json.currentName();
            JsonToken value = json.nextToken();
            Require.that(keys.add(key), EXPECTED);
            if (key.equals("name") && value == JsonToken.VALUE_STRING) {
                name = json.getText();
            } else if (key.equals("shape")) {
                Require.that(value == JsonToken.START_ARRAY, EXPECTED);
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    Require.that(
                            json.currentToken() == JsonToken.VALUE_NUMBER_INT
                                    && json.getIntValue() >= 0
                                    && found.shape.size() < 2,
                            "A \"shape\" has one or two sizes of 0 or more, and the first counts the records.");
                    found.shape.add(json.getIntValue());
                }
            } else if (key.equals("data")) {
                readValues(json, found);
            } else {
                json.skipChildren();
            }
        }
        if (name == null) {
            throw new BadInputException(EXPECTED);
        }
        Require.that(
                !needsData || keys.containsAll(List.of("shape", "data")),
                EXPECTED + " Binary data is not read, so send JSON.");
        Require.that(
                !needsData || (long) found.rows() * found.columns() == found.starts.size(),
                "Input " + BadLine.quoted(name) + " has " + found.starts.size()
                        + " values, which do not fill its shape " + found.shape + ".");
        return new Input(name, found.shape, text, found.starts, found.ends);
    }

    /** They may be flat or nested. */
    private static void readValues(JsonParser json, Input into) throws IOException {
        Require.that(json.currentToken() == JsonToken.START_ARRAY, EXPECTED);
        for (int depth = 1; depth > 0; ) {
            JsonToken token = json.nextToken();
            Require.that(
                    token != JsonToken.START_OBJECT,
                    "A tensor's \"data\" holds no objects. Send a whole record as a string.");
            if (token.isScalarValue()) {
                into.starts.add(JsonValue.startOf(json));
                json.finishToken();
                into.ends.add((int) json.currentLocation().getCharOffset());
            } else {
                depth += token == JsonToken.START_ARRAY ? 1 : -1;
            }
        }
    }

    /** The same records as a body of the V1 protocol. */
    String asInstances(InputColumns columns, int most) {
        Input first = inputs.get(0);
        inputs.forEach(input -> Require.that(
                input.rows() <= Math.max(most, columns.names().size()),
                "The request has more than the limit of " + most + " instances."));
        StringBuilder body = new StringBuilder();
        if (inputs.size() == 1 && columns.shapeOf(first.name) == InputColumns.Shape.OTHER) {
            // Without the axis of records, numbers are the values of one.
            boolean isOneRow = first.shape.size() == 1
                    && columns.names().size() > 1
                    && !first.starts.isEmpty()
                    && first.text.charAt(first.starts.getInt(0)) != '"';
            first.appendRows(
                    isOneRow ? 1 : first.rows(),
                    isOneRow ? first.rows() : first.columns(),
                    body.append("{\"instances\":"));
            return body.append('}').toString();
        }
        body.append("{\"inputs\":{");
        for (int at = 0; at < inputs.size(); at++) {
            Input input = inputs.get(at);
            input.appendRows(
                    input.rows(),
                    input.columns(),
                    body.append(at > 0 ? "," : "")
                            .append(JsonValue.quoted(input.name))
                            .append(':'));
        }
        return body.append("}}").toString();
    }

    /** Writes the outputs that were asked for. A model's only one goes by any name, since Flink's client names it after a column. */
    void writeOutputs(List<ServedVersion.Output> known, Scores scores, int count, JsonGenerator reply)
            throws IOException {
        List<String> names = known.stream().map(ServedVersion.Output::name).toList();
        reply.writeArrayFieldStart("outputs");
        for (String name : outputs.isEmpty() ? names : outputs) {
            int head = names.size() == 1 && outputs.size() <= 1
                    ? 0
                    : IntStream.range(0, names.size())
                            .filter(at -> names.get(at).equalsIgnoreCase(name))
                            .findAny()
                            .orElseThrow(() -> new BadInputException(
                                    "The model has no output " + BadLine.quoted(name) + ", only " + names + "."));
            reply.writeStartObject();
            reply.writeStringField("name", name);
            reply.writeStringField("datatype", known.get(head).type("BYTES", "INT32", "FP32"));
            reply.writeFieldName("shape");
            reply.writeArray(new int[] {count}, 0, 1);
            reply.writeFieldName("data");
            scores.writeAll(head, reply);
            reply.writeEndObject();
        }
        reply.writeEndArray();
    }
}
