package dev.flinkps.ml.internal.cells;

/** The columns that one reader keeps in {@linkplain CellBlock blocks}, and what their short cells mean. Any thread may use it. */
public interface Words {
    /** The fields of those columns, in rising order. */
    int[] fields();

    /** Adds the features of a cell that is given as its bytes, with the first in the lowest byte and zeros after the last. */
    void read(int field, long word, Features into);
}
