package dev.flinkps.ml.internal.reader;

import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.parser.UnparsedRecord;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Moves through the records of a file, or of a part of one. */
public interface Records extends UnparsedRecord, Closeable {
    /** A record that stays valid when its reader moves on, for another thread to parse. */
    interface Detached {
        @Nullable
        ParsedRecord parse(Supplier<RecordParser> parserOfThread) throws BadLine;
    }

    boolean next() throws IOException;

    Detached detach() throws BadLine;

    /** The number of the record's line or row, from 1. */
    long number() throws IOException;

    /** With {@link #lines}, where to open the file again for the next record. */
    long offset();

    long lines();

    /** It grows by the file's size while all of it is read. */
    long storedBytesRead();
}
