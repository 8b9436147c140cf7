package dev.flinkps.ml.internal.reader;

import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Moves through the records of a file, or of a part of one. */
public interface Records extends Closeable {
    /** A record that stays valid when its reader moves on, for another thread to parse. */
    interface Detached {
        @Nullable
        ParsedRecord parse(Supplier<RecordParser> parserOfThread) throws BadLine;
    }

    boolean next() throws IOException;

    /** Null for a header that is repeated. */
    @Nullable
    ParsedRecord parse() throws BadLine;

    /** The cells, in a format that has a schema. Null for a header that is repeated. */
    @Nullable
    TableRow cells() throws BadLine;

    Detached detach() throws BadLine;

    /** The start of the record, for a dead letter. */
    String excerpt();

    /** The number of the record's line or row, from 1. */
    long number() throws IOException;

    /** With {@link #lines}, where to open the file again for the next record. */
    long offset();

    long lines();

    /** It grows by the file's size while all of it is read. */
    long storedBytesRead();
}
