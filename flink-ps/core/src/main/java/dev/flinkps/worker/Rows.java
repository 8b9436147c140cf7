package dev.flinkps.worker;

/** The rows that a batch pulled from one table, by their position in the {@link Request}, and its pushes to them. */
public interface Rows {
    /** The pulled value. The batch's own pushes do not change it. */
    float value(int position, int column);

    /** Pushes to one cell. A pushed row's other cells get a push of 0. */
    void push(int position, int column, float value);

    /** Pushes to three adjacent cells, from {@code column} on, for about the cost of one. */
    default void push(int position, int column, float first, float second, float third) {
        push(position, column, first);
        push(position, column + 1, second);
        push(position, column + 2, third);
    }

    /** Copies the first {@code row.length} values of a row. */
    default void read(int position, float[] row) {
        for (int column = 0; column < row.length; column++) {
            row[column] = value(position, column);
        }
    }

    /** Pushes to the first {@code cells.length} cells of a row. */
    default void push(int position, float[] cells) {
        for (int column = 0; column < cells.length; column++) {
            push(position, column, cells[column]);
        }
    }

    /** Pushes the same to the first cells of the rows at {@code count} adjacent positions of the request. */
    default void pushToEach(int position, int count, float[] cells) {
        for (int i = 0; i < count; i++) {
            push(position + i, cells);
        }
    }

    /**
     * A position of {@code key}, to be used as it is, without arithmetic. If the key was not requested, the position can
     * be pushed to but not read.
     */
    int positionOf(long key);
}
