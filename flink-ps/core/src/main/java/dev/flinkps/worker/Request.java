package dev.flinkps.worker;

import dev.flinkps.table.ParameterTable;
import java.util.function.LongConsumer;

/** Collects the keys of one batch. */
public interface Request {
    /**
     * Takes the keys to pull from {@code table}. The n-th key given, counting from 0, has position n in {@link Rows}. A
     * key may be given many times, and travels once.
     */
    LongConsumer keys(ParameterTable table);
}
