package dev.flinkps.worker;

/** The rows that a batch pulled from one table, by their position in the {@link Request}, and its pushes to them. */
public interface Rows {
    /** The pulled value. The batch's own pushes do not change it. */
    float value(int position, int column);

    /** Pushes to one cell. A pushed row's other cells get a push of 0. */
    void push(int position, int column, float value);

    /**
     * A position of {@code key}, to be used as it is, without arithmetic. If the key was not requested, the position can
     * be pushed to but not read.
     */
    int positionOf(long key);
}
