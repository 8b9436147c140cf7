package dev.flinkps.ml.internal.table;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.JsonRecords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Finds the cells of a JSON object. Nested names are joined with dots, and the single values in an array are a list. */
public final class JsonSplitter implements RowSplitter {
    /** Each nested name repeats those around it, so a record's names may be much longer than the record. */
    private static final int NAME_CHARS_PER_BYTE = 64;

    private final List<String> ignored;
    private final Schema schema;
    private final Shapes shapes;
    private long nameCharsLeft;
    private int fields;
    private TableRow row = new TableRow();
    private PlainJson plain = new PlainJson(row);

    /** The ignored fields are passed over, with all that they hold. */
    public JsonSplitter(List<String> ignored, Schema schema) {
        this.schema = schema;
        shapes = new Shapes(schema);
        this.ignored = ignored;
    }

    @Override
    public TableRow split(byte[] text, int start, int end) throws BadLine {
        // An endless stream may bring new names for ever.
        if (row.names().size() > TableRow.MAX_COLUMNS) {
            row = new TableRow();
            plain = new PlainJson(row);
        }
        return plain.read(text, start, end) ? shapes.of(row) : parse(text, start, end);
    }

    /** Takes any record, and is several times slower than {@link PlainJson}. */
    TableRow parse(byte[] text, int start, int end) throws BadLine {
        row.clear();
        fields = 0;
        nameCharsLeft = Math.min(Cells.MAX_RECORD_BYTES, NAME_CHARS_PER_BYTE * (long) (end - start));
        JsonRecords.read(text, start, end, json -> readFields(json, ""));
        return shapes.of(row);
    }

    private void readFields(JsonParser json, String prefix) throws IOException, BadLine {
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String name = prefix.isEmpty() ? json.currentName() : prefix + json.currentName();
            json.nextToken();
            readValue(json, name);
        }
    }

    private void readValue(JsonParser json, String name) throws IOException, BadLine {
        JsonToken token = json.currentToken();
        nameCharsLeft -= name.length();
        fields += token == JsonToken.START_OBJECT ? 0 : 1;
        if (fields > TableRow.MAX_COLUMNS) {
            throw new BadLine("the record has more than the limit of " + TableRow.MAX_COLUMNS + " fields");
        }
        if (nameCharsLeft < 0) {
            throw new BadLine("the record's nested names are too long, once they are joined");
        }
        if (token.isScalarValue()) {
            row.set(row.slotOf(name), textOf(json, name));
        } else if (!ignored.isEmpty() && ignored.contains(Cells.normalized(name))) {
            row.slotOf(name);
            json.skipChildren();
        } else if (token == JsonToken.START_OBJECT) {
            readFields(json, name + ".");
        } else {
            readArray(json, name);
        }
    }

    private void readArray(JsonParser json, String name) throws IOException, BadLine {
        List<String> elements = new ArrayList<>();
        int index = 0;
        for (; json.nextToken() != JsonToken.END_ARRAY; index++) {
            if (json.currentToken().isScalarValue()) {
                elements.add(textOf(json, name));
            } else {
                readValue(json, name + "." + index);
            }
        }
        if (index == 0 || !elements.isEmpty()) {
            // An empty list names its column, too.
            row.setList(row.slotOf(name), elements);
        }
    }

    private String textOf(JsonParser json, String name) throws IOException {
        if (json.currentToken() == JsonToken.VALUE_NUMBER_FLOAT) {
            String spelled = Syntax.SECOND.ofFloat(json.getText());
            // Few numbers have two spellings, so the column is looked up only for those.
            return spelled.equals(json.getText()) || schema.syntaxOf(name) == Syntax.SECOND ? spelled : json.getText();
        }
        return json.currentToken() == JsonToken.VALUE_NULL ? "" : json.getText();
    }
}
