package dev.flinkps.publish;

/** Read access to the values of a model. */
@FunctionalInterface
public interface ModelView {
    /** Receives a row. The array may be reused for the next. */
    @FunctionalInterface
    interface RowConsumer {
        void accept(long key, float[] values);
    }

    /** Zero for a key that the model does not have. For a table that it does not have, a saved model fails; a version knows only its rows, and gives zero. */
    float value(String table, long key, int column);

    /** Writes the first {@code columns} values of each key's row, one row after the other. For many keys it may be much faster. */
    default void read(String table, long[] keys, int columns, float[] into) {
        for (int i = 0; i < keys.length * columns; i++) {
            into[i] = value(table, keys[i / columns], i % columns);
        }
    }

    /** Whether the model has a row for the key. A view that knows only values goes by the row's first. */
    default boolean has(String table, long key) {
        return value(table, key, 0) != 0;
    }
}
