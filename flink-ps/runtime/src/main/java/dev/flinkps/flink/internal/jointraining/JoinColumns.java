package dev.flinkps.flink.internal.jointraining;

import dev.flinkps.internal.keys.KeyNumbers;
import dev.flinkps.worker.JoinPlan;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;

/** One partition's features that belong to one block of one table, in the order of their examples. */
final class JoinColumns {
    private final IntArrayList examples = new IntArrayList();
    private final FloatArrayList values = new FloatArrayList();
    private final LongArrayList keyOfEntry = new LongArrayList();

    /** Where each entry's weight is in a block as it arrives. */
    private int[] columns = {};

    private long[] keys = {};

    void add(int example, long key, float value) {
        examples.add(example);
        keyOfEntry.add(key);
        values.add(value);
    }

    /** Ends the loading, and returns the distinct keys. */
    long[] close() {
        KeyNumbers numbers = new KeyNumbers();
        columns = new int[examples.size()];
        numbers.addAll(keyOfEntry.elements(), columns.length, columns, 0);
        keys = Arrays.copyOf(numbers.keys(), numbers.size());
        keyOfEntry.clear();
        keyOfEntry.trim();
        examples.trim();
        values.trim();
        return keys;
    }

    /** From now on blocks hold these keys, which are sorted and include those in use here. */
    void widenTo(long[] all) {
        int[] moved = Arrays.stream(keys)
                .mapToInt(key -> Arrays.binarySearch(all, key))
                .toArray();
        Arrays.setAll(columns, entry -> moved[columns[entry]]);
        keys = all;
    }

    void addToMargins(float[] weights, double[] margins) {
        for (int entry = 0; entry < columns.length; entry++) {
            margins[examples.getInt(entry)] += (double) weights[columns[entry]] * values.getFloat(entry);
        }
    }

    float[] gradient(float[] slopes, float labelSize, JoinPlan<?> plan, int extraColumns) {
        float[] push = new float[Math.multiplyExact(keys.length, 1 + extraColumns)];
        for (int entry = 0; entry < columns.length; entry++) {
            int at = columns[entry] * (1 + extraColumns);
            push[at] += slopes[examples.getInt(entry)] * values.getFloat(entry);
            if (extraColumns > 0) {
                plan.addExtras(values.getFloat(entry), labelSize, push, at + 1);
            }
        }
        return push;
    }
}
