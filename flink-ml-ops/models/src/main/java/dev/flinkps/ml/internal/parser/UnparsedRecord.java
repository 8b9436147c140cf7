package dev.flinkps.ml.internal.parser;

import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import org.jspecify.annotations.Nullable;

/** The content of one record of a file or a topic. */
public interface UnparsedRecord {
    /** Null for a header. */
    @Nullable
    ParsedRecord parse() throws BadLine;

    /** The cells, in a format that has a schema. Null for a header. */
    @Nullable
    TableRow cells() throws BadLine;

    /** The start of the record, for a dead letter. */
    String excerpt();

    /** Whether a topic's record is only a key and a timestamp. */
    default boolean isAbsent() {
        return false;
    }

    /** If it has given null but is no header, the name under which such records are counted. */
    default @Nullable String leftOutAs() {
        return null;
    }
}
