package dev.flinkps.ml.internal.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkps.ml.internal.cells.Words;
import dev.flinkps.ml.internal.table.Spellings;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.JsonRecords;
import dev.flinkps.ml.internal.text.TypedValues;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the row out of each of Debezium's change events. Inserts and snapshots are examples. A record without an envelope is a row itself. */
public final class DebeziumParser implements RecordParser {
    private static final String UPDATES = "updates_left_out";
    private static final String DELETES = "deletes_left_out";

    /** The names under which the other events are counted. */
    public static final List<String> COUNTS = List.of(UPDATES, DELETES);

    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private final RecordParser rows;
    private @Nullable String leftOutAs;

    public DebeziumParser(RecordParser rows) {
        this.rows = rows;
    }

    @Override
    public @Nullable ParsedRecord parse(byte[] text, int start, int end) throws BadLine {
        byte[] row = rowIn(text, start, end);
        return row == null ? null : rows.parse(row, 0, row.length);
    }

    @Override
    public @Nullable TableRow cells(byte[] text, int start, int end) throws BadLine {
        byte[] row = rowIn(text, start, end);
        return row == null ? null : rows.cells(row, 0, row.length);
    }

    private byte @Nullable [] rowIn(byte[] text, int start, int end) throws BadLine {
        leftOutAs = null;
        if (end - start < 8 && Cells.trim(Cells.decode(text, start, end)).equals("null")) {
            // A tombstone follows each delete, which has been counted.
            return null;
        }
        JsonNode[] read = {MissingNode.getInstance()};
        JsonRecords.read(text, start, end, json -> read[0] = JSON.readTree(json));
        boolean hasSchema = read[0].has("schema") && read[0].has("payload") && read[0].size() == 2;
        JsonNode event = hasSchema ? read[0].path("payload") : read[0];
        JsonNode schema = hasSchema ? read[0].path("schema") : MissingNode.getInstance();
        if (event.isNull()) {
            return null;
        }
        if (!event.has("op") || !(event.has("after") || event.has("before") || event.has("source"))) {
            return bytesOf(event, schema);
        }
        switch (event.path("op").asText()) {
            case "c", "r" -> {
                return bytesOf(event.path("after"), schemaOf("after", schema));
            }
            case "u" -> leftOutAs = UPDATES;
            case "d", "t" -> leftOutAs = DELETES;
            case "m" -> {}
            default ->
                throw new BadLine("the change has the unknown op "
                        + BadLine.quoted(event.path("op").asText()));
        }
        return null;
    }

    private static JsonNode schemaOf(String name, JsonNode struct) {
        for (JsonNode field : struct.path("fields")) {
            if (field.path("field").asText().equals(name)) {
                return field;
            }
        }
        return MissingNode.getInstance();
    }

    private static byte[] bytesOf(JsonNode row, JsonNode schema) throws BadLine {
        // The connector for MongoDB sends its document as a string.
        if (row.isTextual()) {
            return row.asText().getBytes(UTF_8);
        }
        if (!(row instanceof ObjectNode object)) {
            throw new BadLine("the change has no row under \"after\"");
        }
        for (JsonNode field : schema.path("fields")) {
            String name = field.path("field").asText();
            if (field.has("name") && object.hasNonNull(name)) {
                try {
                    object.set(name, decoded(object.path(name), field));
                } catch (BadLine e) {
                    throw e.inColumn(name);
                }
            }
        }
        return object.toString().getBytes(UTF_8);
    }

    /** Kafka Connect writes a decimal in Base64, and a date as a number of days. */
    private static JsonNode decoded(JsonNode value, JsonNode type) throws BadLine {
        String name = type.path("name").asText();
        ChronoUnit unit = TypedValues.unitOfConnectType(name);
        if (unit != null && value.isIntegralNumber()) {
            return TextNode.valueOf(TypedValues.time(value.asLong(), unit));
        }
        if (name.equals("org.apache.kafka.connect.data.Decimal") && value.isTextual()) {
            return decimal(value, type.path("parameters").path("scale"));
        }
        return name.equals("io.debezium.data.VariableScaleDecimal")
                ? decimal(value.path("value"), value.path("scale"))
                : value;
    }

    private static JsonNode decimal(JsonNode base64, JsonNode scale) throws BadLine {
        try {
            return DecimalNode.valueOf(TypedValues.decimal(Base64.getDecoder().decode(base64.asText()), scale.asInt()));
        } catch (IllegalArgumentException e) {
            throw new BadLine("the decimal " + BadLine.quoted(base64.asText()) + " is not in Base64");
        }
    }

    @Override
    public @Nullable String leftOutAs() {
        return leftOutAs;
    }

    @Override
    public void expect(ExpectedColumns columns) {
        rows.expect(columns);
    }

    @Override
    public @Nullable Words words() {
        return rows.words();
    }

    @Override
    public @Nullable Spellings spellings() {
        return rows.spellings();
    }

    @Override
    public int namesMet() {
        return rows.namesMet();
    }
}
