package dev.flinkps.internal.store;

/** Receives rows whose cells start at {@code offset}. The array is only lent. */
@FunctionalInterface
public interface RowVisitor {
    void visit(long key, float[] cells, int offset);
}
