package dev.flinkps.internal.wire;

/** Distinct keys of one table, and their rows end to end. */
public record RowBatch(long[] keys, float[] values) {
    public static final RowBatch EMPTY = new RowBatch(new long[0], new float[0]);

    /** Values without keys: in a push, they are for exactly the keys of its pull. */
    public static RowBatch forPulledKeys(float[] values) {
        return new RowBatch(EMPTY.keys, values);
    }

    public boolean isForPulledKeys() {
        return keys.length == 0 && values.length > 0;
    }

    public void write(WireWriter out) {
        out.longs(keys).floats(values);
    }

    public static RowBatch read(WireReader in) {
        return new RowBatch(in.longs(), in.floats());
    }
}
