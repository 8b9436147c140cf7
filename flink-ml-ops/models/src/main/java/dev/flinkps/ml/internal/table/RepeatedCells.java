package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.cells.Features;
import dev.flinkps.ml.internal.text.BadLine;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.Arrays;

/** Remembers the features of each column's last long cell. The candidates of one user follow each other, and all have the same history. */
final class RepeatedCells {
    private static final int FEWEST_BYTES = 32;
    private static final int MOST_BYTES = 1 << 16;

    private record Cell(byte[] text, long[] keys, float[] values) {}

    private final Int2ObjectOpenHashMap<Cell> byField = new Int2ObjectOpenHashMap<>();

    /** Does what the encoder would. */
    void add(ColumnEncoder encoder, Features features, byte[] text, int from, int to) throws BadLine {
        if (to - from < FEWEST_BYTES || to - from > MOST_BYTES || features.named) {
            encoder.add(features, text, from, to);
            return;
        }
        Cell last = byField.get(encoder.field);
        if (last != null && Arrays.equals(last.text, 0, last.text.length, text, from, to)) {
            features.addRead(last.keys, last.values, 0, last.keys.length);
            return;
        }
        int first = features.size;
        encoder.add(features, text, from, to);
        byField.put(
                encoder.field,
                new Cell(
                        Arrays.copyOfRange(text, from, to),
                        Arrays.copyOfRange(features.keys, first, features.size),
                        Arrays.copyOfRange(features.values, first, features.size)));
    }
}
