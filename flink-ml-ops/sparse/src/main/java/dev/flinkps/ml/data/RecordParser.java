package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import org.jspecify.annotations.Nullable;

/** Turns a line, or a message, into an example. One thread uses it at a time. */
interface RecordParser {
    /** Whether a record is blank or a comment. Workers take turns by the others, so this must be quick. */
    default boolean isEmpty(byte[] text, int start, int end) {
        int at = Blanks.skip(text, start, end);
        return at == end || text[at] == '#';
    }

    /** Null for a record that turns out to be a header. */
    @Nullable
    SparseExample parse(byte[] text, int start, int end) throws BadLine;
}
