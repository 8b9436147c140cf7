package dev.flinkps.cli.internal.export;

import java.io.IOException;

/** A file of rows with the columns table, key and name, and then the values. */
interface RowFile {
    /** The name is empty where it is not known. */
    void add(String table, long key, String name, float[] values) throws IOException;

    void finish() throws IOException;
}
