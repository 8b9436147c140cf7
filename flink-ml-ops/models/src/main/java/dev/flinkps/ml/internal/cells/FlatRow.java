package dev.flinkps.ml.internal.cells;

import dev.flinkps.data.BadInputException;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * An example's features, one after the other. The arrays never change.
 *
 * @param fields empty where all features are of field 0
 */
public record FlatRow(long[] keys, float[] values, int[] fields) {
    public FlatRow {
        if (keys.length != values.length) {
            throw new BadInputException("an example has " + keys.length + " keys but " + values.length + " values");
        }
        if (fields.length > 0 && fields.length != keys.length) {
            throw new BadInputException("an example has " + keys.length + " keys but " + fields.length + " fields");
        }
    }

    public int field(int feature) {
        return fields.length == 0 ? 0 : fields[feature];
    }

    /** The end of the adjacent features that have the field of this one. */
    public int endOfField(int feature) {
        int end = fields.length == 0 ? keys.length : feature + 1;
        while (end < keys.length && fields[end] == fields[feature]) {
            end++;
        }
        return end;
    }

    /** The same features with those of each field together. */
    public FlatRow byField() {
        int rising = 1;
        while (rising < fields.length && fields[rising - 1] <= fields[rising]) {
            rising++;
        }
        if (rising >= fields.length) {
            return this;
        }
        long[] order = new long[fields.length];
        Arrays.setAll(order, i -> (long) fields[i] << Integer.SIZE | i);
        Arrays.sort(order);
        FlatRow sorted = new FlatRow(new long[order.length], new float[order.length], new int[order.length]);
        for (int i = 0; i < order.length; i++) {
            sorted.keys[i] = keys[(int) order[i]];
            sorted.values[i] = values[(int) order[i]];
            sorted.fields[i] = fields[(int) order[i]];
        }
        return sorted;
    }

    /** The features of both, by their fields. Both must have those. */
    public FlatRow with(FlatRow other) {
        if (keys.length == 0) {
            return other;
        }
        int size = keys.length + other.keys.length;
        FlatRow both = new FlatRow(Arrays.copyOf(keys, size), Arrays.copyOf(values, size), Arrays.copyOf(fields, size));
        System.arraycopy(other.keys, 0, both.keys, keys.length, other.keys.length);
        System.arraycopy(other.values, 0, both.values, keys.length, other.keys.length);
        System.arraycopy(other.fields, 0, both.fields, keys.length, other.fields.length);
        return both.byField();
    }

    /** The features of some fields. */
    public FlatRow only(IntPredicate wanted) {
        int[] kept = IntStream.range(0, keys.length)
                .filter(i -> wanted.test(field(i)))
                .toArray();
        FlatRow fewer = new FlatRow(new long[kept.length], new float[kept.length], new int[kept.length]);
        for (int i = 0; i < kept.length; i++) {
            fewer.keys[i] = keys[kept[i]];
            fewer.values[i] = values[kept[i]];
            fewer.fields[i] = field(kept[i]);
        }
        return fewer;
    }

    /** Its features, and the other's in the fields that it lacks. */
    public FlatRow over(FlatRow other) {
        IntSet own = new IntOpenHashSet(fields);
        return fields.length == 0 && keys.length > 0 ? this : with(other.only(field -> !own.contains(field)));
    }
}
