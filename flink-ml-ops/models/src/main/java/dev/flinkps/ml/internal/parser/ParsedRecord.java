package dev.flinkps.ml.internal.parser;

import java.util.List;

/** What a parser makes of a record, and a reader turns into an example. Its fields, names and cells may be empty. */
public record ParsedRecord(
        float label,
        long[] keys,
        float[] values,
        int[] fields,
        float weight,
        String id,
        List<String> names,
        List<String> cells) {
    static final int[] NO_FIELDS = {};

    ParsedRecord(float label, long[] keys, float[] values, int[] fields, float weight, String id) {
        this(label, keys, values, fields, weight, id, List.of(), List.of());
    }

    ParsedRecord described(List<String> newNames, List<String> newCells) {
        return new ParsedRecord(label, keys, values, fields, weight, id, newNames, newCells);
    }
}
