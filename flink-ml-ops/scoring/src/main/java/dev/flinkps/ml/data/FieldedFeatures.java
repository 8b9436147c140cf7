package dev.flinkps.ml.data;

import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;

/** Collects the features of one line, each with its field. */
final class FieldedFeatures {
    private final LongArrayList keys = new LongArrayList();
    private final FloatArrayList values = new FloatArrayList();
    private final IntArrayList fields = new IntArrayList();

    void clear() {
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

    SparseExample labelled(float label) {
        return new SparseExample(label, keys.toLongArray(), values.toFloatArray(), fields.toIntArray());
    }
}
