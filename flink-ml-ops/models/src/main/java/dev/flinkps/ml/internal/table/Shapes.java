package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;

/** Finds the nested values that stand for one thing. It works on a row's cells, so JSON and Parquet cannot differ in what it finds. */
public final class Shapes {
    private final boolean known;
    private final PairArrays pairs;
    private final SparseVectors vectors;
    private final KeyedArrays arrays = new KeyedArrays();

    public Shapes(Schema schema) {
        known = schema.syntax() != Syntax.FIRST;
        pairs = new PairArrays(schema);
        vectors = new SparseVectors(schema);
    }

    /** The result is valid until the next call. It is the row itself as long as no name suggests such a value. */
    public TableRow of(TableRow row) throws BadLine {
        return known ? arrays.in(vectors.in(pairs.in(row))) : row;
    }
}
