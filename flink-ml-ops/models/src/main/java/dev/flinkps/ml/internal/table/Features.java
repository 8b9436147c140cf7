package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The features of those cells of a record that are new, as they are gathered. It is reused from record to record. */
final class Features {
    private static final int MAX_FEATURES = 1 << 22;

    /** A cross repeats a long value in thousands of names. */
    private static final int MAX_NAME_CHARS = 1 << 24;

    long[] keys = new long[64];

    /** Each is 1 until it is set. */
    float[] values = ones(64);

    int size;

    private boolean allOnes;

    /** Whether features get names, which their encoder then gives right after it has added them. */
    boolean named;

    /** The column, or the place in it, that the names of the next features start with. */
    String prefix = "";

    private final List<String> names = new ArrayList<>();
    private long nameChars;

    private static float[] ones(int count) {
        float[] ones = new float[count];
        Arrays.fill(ones, 1);
        return ones;
    }

    void clear() {
        if (!allOnes) {
            Arrays.fill(values, 0, size, 1);
        }
        size = 0;
        allOnes = true;
        names.clear();
        nameChars = 0;
    }

    /** Names the feature that was just added, if one was. */
    void name(String suffix) throws BadLine {
        if (names.size() < size) {
            nameChars += prefix.length() + suffix.length();
            if (nameChars > MAX_NAME_CHARS) {
                throw new BadLine("the names of the record's features are longer than the limit of " + MAX_NAME_CHARS
                        + " characters");
            }
            names.add(prefix + suffix);
        }
    }

    String nameAt(int feature) {
        return names.get(feature);
    }

    /** Empty unless features get names. */
    List<String> names() {
        return List.copyOf(names);
    }

    void add(long key) throws BadLine {
        addIf(key, 1);
    }

    /** Adds the key if {@code count} is 1, and not if it is 0. Where that is a coin toss, a branch would cost more. */
    void addIf(long key, int count) throws BadLine {
        if (size == keys.length) {
            grow();
        }
        keys[size] = key;

        size += count;
    }

    void add(long key, float value) throws BadLine {
        if (value != 0) {
            add(key);
            scaleFrom(size - 1, value);
        }
    }

    /** Sets the value of the features from {@code first} on. */
    void scaleFrom(int first, float value) {
        Arrays.fill(values, first, size, value);
        allOnes &= value == 1;
    }

    private void grow() throws BadLine {
        if (size >= MAX_FEATURES) {
            throw new BadLine("the record has more than the limit of " + MAX_FEATURES + " features");
        }
        keys = Arrays.copyOf(keys, 2 * size);
        values = Arrays.copyOf(values, 2 * size);
        Arrays.fill(values, size, values.length, 1);
    }
}
