package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.CATEGORICAL;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.JsonRecords;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.table.Keys;
import java.io.IOException;
import java.util.List;

/** Gives an object's fields the {@link UntypedEncoding}. Texts in an array all count under its name, and other elements under their index. */
final class UntypedJson implements RecordParser {
    private final UntypedEncoding features;
    private final List<String> labels;
    private final List<String> categorical;
    private final List<String> ignored;
    private final List<String> id;
    private final List<String> weight;
    private final boolean mayMeetClicks;

    UntypedJson(Format format) {
        features = new UntypedEncoding(format);
        labels = format.has(LABEL) ? format.names(LABEL) : Roles.USUAL_LABELS.subList(0, 1);
        categorical = format.names(CATEGORICAL);
        ignored = format.names(IGNORE);
        id = format.names(ID);
        weight = format.names(WEIGHT);
        mayMeetClicks = RowReader.mayMeetClicks(format);
    }

    @Override
    public ParsedRecord parse(byte[] text, int start, int end) throws BadLine {
        features.clear();
        JsonRecords.read(text, start, end, json -> readFields(json, ""));
        ParsedRecord example = features.build();
        if (mayMeetClicks && features.isEmpty() && !example.id.isEmpty() && !Float.isNaN(example.label)) {
            throw new BadLine(RowReader.ONLY_A_LABEL);
        }
        return example;
    }

    private void readFields(JsonParser json, String prefix) throws IOException, BadLine {
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String name = prefix + Cells.normalized(json.currentName());
            json.nextToken();
            readValue(json, name, categorical.contains(name));
        }
    }

    private void readValue(JsonParser json, String name, boolean isCategory) throws IOException, BadLine {
        JsonToken token = json.currentToken();
        if (ignored.contains(name)) {
            json.skipChildren();
        } else if (token.isScalarValue()) {
            readScalar(
                    name,
                    token == JsonToken.VALUE_NULL ? "" : Cells.trim(json.getText()),
                    token.isNumeric() ? json.getDoubleValue() : Double.NaN,
                    isCategory);
        } else if (labels.contains(name) || id.contains(name) || weight.contains(name)) {
            throw new BadLine("the field " + BadLine.quoted(name) + " must be a single value");
        } else if (token == JsonToken.START_OBJECT) {
            readFields(json, name + ".");
        } else {
            for (int index = 0; json.nextToken() != JsonToken.END_ARRAY; index++) {
                boolean named = json.currentToken() == JsonToken.VALUE_STRING
                        || (isCategory && json.currentToken().isScalarValue());
                readValue(json, named ? name : name + "." + index, isCategory);
            }
        }
    }

    private void readScalar(String name, String text, double number, boolean isCategory) throws BadLine {
        // Converters from CSV often quote every value.
        double value = Double.isNaN(number) && Double.isFinite(Numbers.plain(text)) ? Numbers.plain(text) : number;
        if (labels.contains(name)) {
            features.target.setLabel(text, value);
        } else if (weight.contains(name)) {
            features.target.setWeight(text, value);
        } else if (id.contains(name)) {
            features.target.setId(text);
        } else if (!isCategory && !Double.isNaN(value)) {
            features.addNumber(Keys.of(name), value);
        } else if (!UntypedEncoding.isMissing(text)) {
            features.addText(Keys.of(name), text);
        }
    }
}
