package dev.flinkps.ml.internal.parquet;

import java.io.IOException;
import org.apache.parquet.column.values.ValuesReader;
import org.jspecify.annotations.Nullable;

/**
 * An open page: two levels for each entry, and a value for each entry that has one.
 *
 * @param ids in place of the values, if they are in a dictionary that was {@linkplain KeptDictionary kept}
 */
record Page(
        Levels repetitions,
        Levels definitions,
        @Nullable ValuesReader values,
        @Nullable Runs ids) {
    interface Levels {
        int next() throws IOException;

        default void read(int[] into, int count) throws IOException {
            for (int i = 0; i < count; i++) {
                into[i] = next();
            }
        }

        /** Passes over the next so many, if it knows without decoding them that they all are this level. */
        default boolean skipIfAll(int level, int count) throws IOException {
            return false;
        }
    }
}
