package dev.flinkps.ml.internal.parquet;

import java.io.IOException;
import org.apache.parquet.column.values.ValuesReader;

/** An open page: two levels for each entry, and a value for each entry that has one. */
record Page(Levels repetitions, Levels definitions, ValuesReader values) {
    interface Levels {
        int next() throws IOException;
    }
}
