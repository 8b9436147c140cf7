package dev.flinkps.ml.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.parser.UnparsedRecord;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import dev.flinkps.ml.internal.text.Cells;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The text in a Kafka record's value, without a schema registry's header and without a line's end. */
public final class TopicValue implements UnparsedRecord {
    private static final byte[] JSON_NULL = "null".getBytes(UTF_8);

    private final byte[] bytes;
    private final int start;
    private final int end;
    private final RecordParser parser;

    public TopicValue(byte @Nullable [] value, Format format, RecordParser parser) {
        this.parser = parser;
        bytes = value == null ? new byte[0] : value;
        start = format.is(FormatKind.JSON) || format.is(FormatKind.RATINGS) ? registryHeaderOf(bytes) : 0;
        int last = bytes.length;
        while (last > start && (bytes[last - 1] == '\n' || bytes[last - 1] == '\r')) {
            last--;
        }
        end = last;
    }

    /** Its length, or 0 for none. It is a 0 and a schema id of four bytes, or a 1 and a GUID of sixteen. No JSON starts with either. */
    static int registryHeaderOf(byte[] bytes) {
        return bytes.length >= 5 && bytes[0] == 0 ? 5 : bytes.length >= 17 && bytes[0] == 1 ? 17 : 0;
    }

    /** Whether it is null, blank or JSON's null, so that the record has only its key and its timestamp. */
    @Override
    public boolean isAbsent() {
        int first = Blanks.skip(bytes, start, end);
        return first == end || Arrays.equals(bytes, first, end, JSON_NULL, 0, JSON_NULL.length);
    }

    public boolean isComment() {
        return start == 0 && startsWith('#') && parser.isEmpty(bytes, 0, end);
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

    private void requireText() throws BadLine {
        if (end - start > Cells.MAX_RECORD_BYTES) {
            throw new BadLine("the record is longer than the limit of 16 MiB");
        }
        if (isAbsent() || (start == 0 && parser.isEmpty(bytes, 0, end))) {
            throw new BadLine("the record has no value");
        }
        if (start > 0 && !startsWith('{')) {
            throw new BadLine(
                    "no JSON object follows the schema registry's header, and Avro and Protobuf cannot be read");
        }
    }

    @Override
    public String excerpt() {
        return BadLine.excerptOf(bytes, start, end);
    }
}
