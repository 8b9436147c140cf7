package dev.flinkps.ml.internal.parquet;

import dev.flinkps.ml.internal.text.BadLine;
import org.apache.parquet.column.values.ValuesReader;

/** How a column's values read as text. */
interface Spelling {
    /** Takes one value, even if it then fails. Returns UTF-8, which is empty for a missing value. */
    byte[] read(ValuesReader values) throws BadLine;
}
