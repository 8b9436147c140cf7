package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import org.jspecify.annotations.Nullable;

/** Finds the cells of a line or a message. */
public interface RowSplitter {
    /** The row is valid until the next call. Null for a record that turns out to be a header. */
    @Nullable
    TableRow split(byte[] text, int start, int end) throws BadLine;
}
