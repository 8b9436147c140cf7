package dev.flinkps.publish;

/** Read access to the values of a model. */
@FunctionalInterface
public interface ModelView {
    /** Zero for a key that the model does not have. */
    float value(String table, long key, int column);
}
