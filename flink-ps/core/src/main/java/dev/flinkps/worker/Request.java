package dev.flinkps.worker;

import dev.flinkps.table.ParameterTable;

/** Collects the keys of one batch. */
public interface Request {
    /**
     * Names rows to pull. The n-th key given for a table, counting from 0 over all calls, has position n in
     * {@link Rows}. A key may be given many times, and travels once.
     */
    void pull(ParameterTable table, long... keys);
}
