package dev.flinkps.sql.internal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.RecordFormat;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Writes SQL's values as a JSON record, so that they become just the features that they would in a file. */
public final class JsonCells {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .disable(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
            .build();

    private final boolean exactFloats;

    private JsonCells(boolean exactFloats) {
        this.exactFloats = exactFloats;
    }

    public static String recordOf(RecordFormat format, List<String> names, IntFunction<@Nullable Object> cells) {
        return new JsonCells(format.takesExactFloats()).record(names, cells);
    }

    /** For a new model. */
    public static String recordOf(List<String> names, IntFunction<@Nullable Object> cells) {
        return new JsonCells(true).record(names, cells);
    }

    private String record(List<String> names, IntFunction<@Nullable Object> cells) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            writeObject(json, names, cells);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private void writeObject(JsonGenerator json, List<String> names, IntFunction<@Nullable Object> cells)
            throws IOException {
        json.writeStartObject();
        for (int i = 0; i < names.size(); i++) {
            json.writeFieldName(names.get(i));
            write(json, names.get(i), cells.apply(i));
        }
        json.writeEndObject();
    }

    /** Java would write 1.0E7 where Python and JavaScript write all digits, and an id must match theirs. */
    private static boolean isWrittenPlain(double number) {
        return Math.abs(number) >= 1e-4 && Math.abs(number) < 1e16;
    }

    private void write(JsonGenerator json, String name, @Nullable Object cell) throws IOException {
        if (exactFloats && cell instanceof Float number && number % 1 == 0) {
            // The shortest digits of a large float are those of another whole number, and so of another id.
            write(json, name, number.doubleValue());
        } else if ((cell instanceof Double || cell instanceof Float) && isWrittenPlain(((Number) cell).doubleValue())) {
            BigDecimal digits = new BigDecimal(cell.toString()).stripTrailingZeros();
            json.writeNumber(digits.setScale(Math.max(1, digits.scale())));
        } else if (cell == null || cell instanceof Number || cell instanceof Boolean || cell instanceof String) {
            json.writeObject(cell);
        } else if (cell instanceof byte[] bytes) {
            // As in a Parquet file. Decoding them as text would give different ids one name.
            json.writeString(HexFormat.of().formatHex(bytes));
        } else if (cell instanceof Temporal) {
            json.writeString(cell.toString());
        } else if (cell instanceof Row row) {
            List<String> names = List.copyOf(requireNonNull(row.getFieldNames(true)));
            writeObject(json, names, i -> row.getField(names.get(i)));
        } else if (cell instanceof Map<?, ?> map) {
            List<?> keys = new ArrayList<>(map.keySet());
            writeObject(json, keys.stream().map(String::valueOf).toList(), i -> map.get(keys.get(i)));
        } else if (cell instanceof List<?> list) {
            write(json, name, list.toArray());
        } else if (cell.getClass().isArray()) {
            json.writeStartArray();
            for (int i = 0; i < Array.getLength(cell); i++) {
                write(json, name, Array.get(cell, i));
            }
            json.writeEndArray();
        } else {
            throw new BadInputException("Column \"" + name + "\" holds a "
                    + cell.getClass().getSimpleName() + ", which gives no features. Cast it to a string or a number.");
        }
    }
}
