package dev.flinkps.table;

/** Some rows of a table, in order, or a part of a tensor. Immutable. Using one slice again saves sending its keys. */
public final class Slice {
    private final ParameterTable table;
    private final long[] keys;
    private final int skipped;
    private final int size;

    Slice(ParameterTable table, long[] keys, int skipped, int size) {
        this.table = table;
        this.keys = keys;
        this.skipped = skipped;
        this.size = size;
    }

    public ParameterTable table() {
        return table;
    }

    /** The keys of the rows. For a tensor, those of the blocks that hold the part. */
    public long[] keys() {
        return keys.clone();
    }

    /** How many floats of the first row come before the slice. It is 0 except in a tensor. */
    public int offset() {
        return skipped;
    }

    /** How many floats a pull returns, and a push takes. */
    public int size() {
        return size;
    }
}
