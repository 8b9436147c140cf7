package dev.flinkps.ml.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.parser.UnparsedRecord;
import dev.flinkps.ml.internal.registry.RegistryRecords;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.JsonRecords;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The text in a Kafka record's value, without a schema registry's header and without a line's end. */
public final class TopicValue implements UnparsedRecord {
    private static final byte[] JSON_NULL = "null".getBytes(UTF_8);

    private final byte[] bytes;
    private final int start;
    private final int end;
    private final RecordParser parser;
    /** In a feed of changes, a record without a value follows each delete, and says nothing of its own. */
    private final boolean isOfChanges;

    private final boolean isCsv;
    private @Nullable BadLine damage;

    public TopicValue(byte @Nullable [] value, Format format, RecordParser parser) {
        this.parser = parser;
        isCsv = format.is(FormatKind.CSV);
        isOfChanges = format.is(FormatKind.DEBEZIUM_JSON);
        bytes = value == null ? new byte[0] : value;
        start = format.isJson() || format.is(FormatKind.RATINGS) ? RegistryRecords.headerOf(bytes) : 0;
        int last = bytes.length;
        while (last > start && (bytes[last - 1] == '\n' || bytes[last - 1] == '\r')) {
            last--;
        }
        end = last;
    }

    /** Makes it a record that is bad for this reason. */
    TopicValue damaged(BadLine reason) {
        damage = reason;
        return this;
    }

    /** Whether it is null, blank or JSON's null, so that the record has only its key and its timestamp. */
    @Override
    public boolean isAbsent() {
        int first = Blanks.skip(bytes, start, end);
        return damage == null && (first == end || Arrays.equals(bytes, first, end, JSON_NULL, 0, JSON_NULL.length));
    }

    /** Whether it is a comment, or the tombstone of a change. */
    public boolean isPassedOver() {
        return (isOfChanges && isAbsent()) || (start == 0 && startsWith('#') && parser.isEmpty(bytes, 0, end));
    }

    private boolean startsWith(char sign) {
        int first = Blanks.skip(bytes, start, end);
        return first < end && bytes[first] == sign;
    }

    @Override
    public @Nullable ParsedRecord parse() throws BadLine {
        requireText();
        return parser.parse(bytes, start, end);
    }

    @Override
    public @Nullable TableRow cells() throws BadLine {
        requireText();
        return parser.cells(bytes, start, end);
    }

    @Override
    public @Nullable String leftOutAs() {
        return parser.leftOutAs();
    }

    private void requireText() throws BadLine {
        if (damage != null) {
            throw damage;
        }
        if (end - start > Cells.MAX_RECORD_BYTES) {
            throw new BadLine("the record is longer than the limit of 16 MiB");
        }
        if (isAbsent() || (start == 0 && parser.isEmpty(bytes, 0, end))) {
            throw new BadLine("the record has no value");
        }
        if (isCsv && startsWith('{') && JsonRecords.looksLikeJson(Cells.decode(bytes, start, end))) {
            throw new BadLine("the record is JSON, but the setting `format` is csv");
        }
        if (start > 0 && !startsWith('{')) {
            throw new BadLine(
                    "no JSON object follows the schema registry's header, and Avro and Protobuf need the setting `schema-registry`");
        }
    }

    @Override
    public String excerpt() {
        return damage != null
                ? HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 2048))
                : BadLine.excerptOf(bytes, start, end);
    }
}
