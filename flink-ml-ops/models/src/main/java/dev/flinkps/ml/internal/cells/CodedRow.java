package dev.flinkps.ml.internal.cells;

/** An example's features, as the codes of its cells. Each has a feature, and no two are of one field. */
public record CodedRow(CellStore store, int[] codes) {
    public FlatRow flatten() {
        int[] starts = store.starts();
        int size = 0;
        for (int code : codes) {
            size += starts[code + 1] - starts[code];
        }
        long[] keys = new long[size];
        float[] values = new float[size];
        int[] fields = new int[size];
        int feature = 0;
        for (int code : codes) {
            for (int at = starts[code]; at < starts[code + 1]; at++, feature++) {
                keys[feature] = store.keys()[at];
                values[feature] = store.values()[at];
                fields[feature] = store.fields()[code];
            }
        }
        return new FlatRow(keys, values, fields);
    }
}
