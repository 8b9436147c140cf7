package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.flinkps.cli.internal.http.InputColumns.Shape;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;

/** Collects the records of one request, whether it lists them by row or by column. */
final class RequestRecords {
    private static final int MOST_NAMED = 50;

    private record Field(String name, JsonValue value, Shape shape) {
        /** Whether one record could not have this value, so that its elements must be those of several. */
        boolean spansRecords() {
            return shape == Shape.SINGLE ? value.size() > 0 : shape == Shape.LIST && value.holdsLists();
        }

        /** One record's value. TensorFlow gives a column of single values the shape [N, 1]. */
        String element(int place) {
            return shape == Shape.SINGLE ? JsonValue.unwrapped(value.element(place)) : value.element(place);
        }
    }

    private final String text;
    private final InputColumns columns;
    private final int most;
    private final Budget.Account account;
    private final List<String> records = new ArrayList<>();

    RequestRecords(String text, InputColumns columns, int most, Budget.Account account) {
        this.text = text;
        this.columns = columns;
        this.most = most;
        this.account = account;
    }

    /** Reads a list of instances, from its opening bracket on. */
    List<String> readRows(JsonParser json, boolean ofUsers) throws IOException {
        for (JsonToken token = json.nextToken(); token != JsonToken.END_ARRAY; token = json.nextToken()) {
            requireRoom(1);
            if (token == JsonToken.START_OBJECT) {
                addObject(json);
            } else if (token == JsonToken.VALUE_STRING || (ofUsers && token == JsonToken.VALUE_NUMBER_INT)) {
                records.add(json.getText());
            } else if (ofUsers || columns.names().isEmpty() || token == JsonToken.VALUE_NULL) {
                throw refusal(" is neither an object, whose fields name the columns, nor a string with a record.");
            } else {
                addValues(JsonValue.read(json, text));
            }
        }
        return records;
    }

    /** Reads an object that has a list for each column, from its opening brace on. */
    List<String> readColumns(JsonParser json) throws IOException {
        List<Field> fields = new ArrayList<>();
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            fields.add(readField(json));
        }
        Require.that(!fields.isEmpty(), "\"inputs\" has no columns.");
        addColumns(fields, fields.get(0), "\"inputs\"");
        return records;
    }

    private Field readField(JsonParser json) throws IOException {
        String name = json.currentName();
        json.nextToken();
        JsonValue value = JsonValue.read(json, text);
        if (value.startsWithEntry() && columns.mayBeMap(name)) {
            return new Field(name, value, Shape.NESTED);
        }
        return new Field(name, value, value.isList() ? columns.shapeOf(name) : Shape.OTHER);
    }

    /** KServe reads an object of lists as a table. Here it is one only if the schema rules out that it is a single record. */
    private void addObject(JsonParser json) throws IOException {
        int from = JsonValue.startOf(json);
        List<Field> fields = new ArrayList<>();
        Field spanning = null;
        Field open = null;
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            Field field = readField(json);
            fields.add(field);
            spanning = spanning == null && field.spansRecords() ? field : spanning;
            open = field.shape == Shape.OPEN && field.value.size() > 1 ? field : open;
        }
        if (spanning == null) {
            if (open != null && haveOneLength(fields)) {
                throw refusal(" may be one record or " + open.value.size() + ", since the model does not say whether "
                        + "column \"" + open.name + "\" holds lists. Send \"inputs\" by column.");
            }
            records.add(text.substring(from, JsonValue.startOf(json) + 1));
        } else if (fields.stream().anyMatch(field -> field.shape == Shape.NESTED)) {
            throw refusal(
                    " has a list in column \"" + spanning.name
                            + "\" that one record cannot have, and also nested lists, which may be one record's or several records'. Send \"inputs\" by column.");
        } else if (fields.stream().noneMatch(field -> field.spansRecords() && field.value.size() > 1)) {
            addRecord(fields.stream().map(field -> JsonValue.quoted(field.name)).toList(), at -> {
                Field field = fields.get(at);
                return field.spansRecords() ? field.element(0) : field.value.text();
            });
        } else {
            for (Field field : fields) {
                if (field.shape == Shape.LIST && field.value.holdsSingleValues()) {
                    throw refusal(" has several records in column \"" + spanning.name + "\", so column \"" + field.name
                            + "\" needs a list of lists, with one for each record.");
                }
            }
            addColumns(
                    fields,
                    spanning,
                    "Instance " + records.size() + " has a list in column \"" + spanning.name
                            + "\" that one record cannot have, so it");
        }
    }

    private static boolean haveOneLength(List<Field> fields) {
        return fields.stream().mapToInt(field -> field.value.size()).distinct().count() == 1;
    }

    private void addColumns(List<Field> fields, Field first, String subject) {
        int rows = first.value.size();
        for (Field field : fields) {
            if (!field.value.isList() || field.value.size() != rows) {
                throw new BadInputException(subject + " needs a list for each column, with one value for each record. "
                        + "But column \"" + field.name + "\" has "
                        + (field.value.isList()
                                ? field.value.size() + ", and column \"" + first.name + "\" has " + rows + "."
                                : "no list."));
            }
        }
        requireRoom(rows);
        List<String> names =
                fields.stream().map(field -> JsonValue.quoted(field.name)).toList();
        for (int row = 0; row < rows; row++) {
            int place = row;
            addRecord(names, at -> fields.get(at).element(place));
        }
    }

    /** For a model of one column, the value may stand alone. */
    private void addValues(JsonValue values) {
        List<String> names = columns.names();
        int count = values.isList() ? values.size() : 1;
        if (count != names.size() || values.holdsObjects()) {
            throw refusal((values.holdsObjects() ? " is a list with an object in it" : " has " + count + " values")
                    + ", but a list needs one value for each of the model's " + names.size() + " columns, in the order "
                    + names.stream().limit(MOST_NAMED).toList() + ".");
        }
        addRecord(
                names.stream().map(JsonValue::quoted).toList(),
                at -> values.isList()
                        ? new Field(names.get(at), values, columns.shapeOf(names.get(at))).element(at)
                        : values.text());
    }

    private void addRecord(List<String> quotedNames, IntFunction<String> values) {
        StringJoiner record = new StringJoiner(",", "{", "}");
        for (int at = 0; at < quotedNames.size(); at++) {
            record.add(quotedNames.get(at) + ":" + values.apply(at));
        }
        account.addSpelledOut(record.length());
        records.add(record.toString());
    }

    private void requireRoom(int more) {
        if (more > most - records.size()) {
            throw new BadInputException("The request has more than the limit of " + most + " instances.");
        }
    }

    private BadInputException refusal(String problem) {
        return new BadInputException("Instance " + records.size() + problem);
    }
}
