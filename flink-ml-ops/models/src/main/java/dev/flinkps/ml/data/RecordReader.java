package dev.flinkps.ml.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.parser.ExpectedColumns;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.text.BadLine;
import java.util.Optional;

/** Reads records that stand alone, one after the other. Use it from one thread. */
public final class RecordReader {
    /** A parser remembers every name of a field that it meets, so it is renewed now and then. */
    private static final int BYTES_FOR_A_PARSER = 1 << 20;

    private static final int NAMES_FOR_A_PARSER = 10_000;

    private final Format format;
    private RecordParser parser;
    private long bytesRead;

    RecordReader(Format format) {
        this.format = format;
        parser = newParser(format);
    }

    private static RecordParser newParser(Format format) {
        RecordParser parser = format.parser();
        if (format.isOnlyScored() && format.isJson()) {
            parser.expect(new ExpectedColumns(Roles.of(format)));
        }
        return parser;
    }

    static BadInputException refusal(BadLine cause) {
        return new BadInputException("The record is bad: " + cause.getMessage() + ".", cause);
    }

    /** As {@link RecordFormat#parse}. */
    public Optional<SparseExample> read(String record) {
        byte[] bytes = record.isBlank() ? new byte[0] : record.getBytes(UTF_8);
        int end = bytes.length;
        while (end > 0 && (bytes[end - 1] == '\r' || bytes[end - 1] == '\n')) {
            end--;
        }
        try {
            return parser.isEmpty(bytes, 0, end)
                    ? Optional.empty()
                    : Optional.ofNullable(parser.parse(bytes, 0, end)).map(SparseExample::of);
        } catch (BadLine e) {
            throw refusal(e);
        } finally {
            bytesRead += end;
            if (bytesRead > BYTES_FOR_A_PARSER || parser.namesMet() > NAMES_FOR_A_PARSER) {
                parser = newParser(format);
                bytesRead = 0;
            }
        }
    }
}
