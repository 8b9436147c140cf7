package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.table.JsonSplitter;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.util.ArrayList;
import java.util.List;

/** Reads records that come in parts, such as the columns that a request's instances share and those of one instance. Use it from one thread. */
public final class PartsReader {
    /** It remembers every name that it meets. */
    private static final int MOST_NAMES = 10_000;

    private final Schema schema;
    private final JsonSplitter json;
    private final RowReader reader;
    private final ExpectedColumns expected;
    private final TableRow whole = new TableRow();
    private int namesInJson;

    /** The columns of the last record that was found to lack none. */
    private List<List<String>> checked = List.of();

    /** The format is JSON. */
    public PartsReader(Format format) {
        schema = Roles.of(format).schema();
        json = new JsonSplitter(format.names(IGNORE), schema);
        reader = RowReader.ofTypedValues(format);
        expected = new ExpectedColumns(Roles.of(format));
    }

    public RowCells cellsOf(String object) throws BadLine {
        byte[] bytes = object.getBytes(UTF_8);
        TableRow row = json.split(bytes, 0, bytes.length);
        namesInJson = row.names().size();
        return RowCells.of(row, null);
    }

    public ParsedRecord read(List<RowCells> parts) throws BadLine {
        whole.clear();
        List<List<String>> names = new ArrayList<>(parts.size());
        for (RowCells part : parts) {
            part.addTo(whole, schema);
            names.add(part.names());
        }
        if (!names.equals(checked)) {
            expected.requireIn(whole);
            checked = names;
        }
        return reader.read(whole);
    }

    /** Whether a new one should take its place. */
    public boolean isWorn() {
        return namesInJson + whole.names().size() > MOST_NAMES;
    }
}
