package dev.flinkps.ml.internal.parser;

import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;

/** Collects the features of one line, each with its field. */
final class FieldedFeatures {
    private final LongArrayList keys = new LongArrayList();
    private final FloatArrayList values = new FloatArrayList();
    private final IntArrayList fields = new IntArrayList();
    private final List<String> names = new ArrayList<>();

    void clear() {
        names.clear();
        keys.clear();
        values.clear();
        fields.clear();
    }

    void add(int field, long key, float value) {
        // A zero that is written out must give the same model as one that is left out.
        if (value != 0) {
            keys.add(key);
            values.add(value);
            fields.add(field);
        }
    }

    /** Names the feature that was just added, unless that was left out. */
    void name(String name) {
        if (names.size() < keys.size()) {
            names.add(name);
        }
    }

    ParsedRecord labelled(float label, float weight, String id) {
        return new ParsedRecord()
                .set(label, keys.toLongArray(), values.toFloatArray(), fields.toIntArray(), weight, id)
                .described(List.copyOf(names), List.of());
    }
}
