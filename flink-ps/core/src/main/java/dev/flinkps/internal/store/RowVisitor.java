package dev.flinkps.internal.store;

/** Receives rows. The array is only lent. */
@FunctionalInterface
public interface RowVisitor {
    void visit(long key, float[] cells);
}
