package dev.flinkps.ml.internal.cells;

import dev.flinkps.ml.internal.text.BadLine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The features of some cells, as they are gathered. It is reused. */
public final class Features {
    private static final int MAX_FEATURES = 1 << 22;

    /** A cross repeats a long value in thousands of names. */
    private static final int MAX_NAME_CHARS = 1 << 24;

    public long[] keys = new long[64];

    /** Each is 1 until it is set. */
    public float[] values = ones(64);

    public int size;

    /** Room for the bytes of one word. */
    public final byte[] word = new byte[Long.BYTES];

    private boolean allOnes = true;
    private int limit = Integer.MAX_VALUE;

    /** Whether features get names, which their encoder then gives right after it has added them. */
    public boolean named;

    /** The column, or the place in it, that the names of the next features start with. */
    public String prefix = "";

    private final List<String> names = new ArrayList<>();
    private long nameChars;

    private static float[] ones(int count) {
        float[] ones = new float[count];
        Arrays.fill(ones, 1);
        return ones;
    }

    public void clear() {
        if (!allOnes) {
            Arrays.fill(values, 0, size, 1);
        }
        size = 0;
        allOnes = true;
        names.clear();
        nameChars = 0;
    }

    /** Names the feature that was just added, if one was. */
    public void name(String suffix) throws BadLine {
        if (names.size() < size) {
            nameChars += prefix.length() + suffix.length();
            if (nameChars > MAX_NAME_CHARS) {
                throw new BadLine("the names of the record's features are longer than the limit of " + MAX_NAME_CHARS
                        + " characters");
            }
            names.add(prefix + suffix);
        }
    }

    public String nameAt(int feature) {
        return names.get(feature);
    }

    /** Empty unless features get names. */
    public List<String> names() {
        return List.copyOf(names);
    }

    public void add(long key) throws BadLine {
        addIf(key, 1);
    }

    /** Adds the key if {@code count} is 1, and not if it is 0. Where that is a coin toss, a branch would cost more. */
    public void addIf(long key, int count) throws BadLine {
        if (size == keys.length) {
            grow();
        }
        keys[size] = key;

        size += count;
    }

    public void add(long key, float value) throws BadLine {
        if (value != 0) {
            add(key);
            scaleFrom(size - 1, value);
        }
    }

    /** Sets the value of the features from {@code first} on. */
    public void scaleFrom(int first, float value) {
        Arrays.fill(values, first, size, value);
        allOnes &= value == 1;
    }

    /** Of the features from {@code first} on, whose values are all 1, drops the first ones until at most so many are left. */
    public void keepLast(int first, int count) {
        int dropped = size - first - count;
        if (dropped > 0) {
            System.arraycopy(keys, first + dropped, keys, first, count);
            size -= dropped;
            if (named) {
                names.subList(first, first + dropped).clear();
            }
        }
    }

    /** Adds a feature of a record that was accepted, and so is within the limit. */
    public void addRead(long key) {
        makeRoom(size + 1);
        keys[size++] = key;
    }

    /** Likewise, a range of features. */
    public void addRead(long[] itsKeys, float[] itsValues, int from, int to) {
        makeRoom(size + to - from);
        System.arraycopy(itsKeys, from, keys, size, to - from);
        System.arraycopy(itsValues, from, values, size, to - from);
        size += to - from;
        allOnes = false;
    }

    /** For reading a record that may yet be refused. */
    public void limitSize() {
        limit = MAX_FEATURES;
    }

    private void grow() throws BadLine {
        if (size >= limit) {
            throw new BadLine("the record has more than the limit of " + MAX_FEATURES + " features");
        }
        makeRoom(size + 1);
    }

    private void makeRoom(int needed) {
        int had = keys.length;
        if (needed > had) {
            keys = Arrays.copyOf(keys, Math.max(needed, 2 * had));
            values = Arrays.copyOf(values, keys.length);
            Arrays.fill(values, had, values.length, 1);
        }
    }
}
