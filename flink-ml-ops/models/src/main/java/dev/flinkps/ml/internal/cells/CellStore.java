package dev.flinkps.ml.internal.cells;

/**
 * The features of the cells that a reader has met. A cell is what one record has in one field, and its code is its place here.
 * Cells are only ever added, so any thread may read those of a row that it was handed.
 *
 * @param lineage the same object in all stores in which a code means the same, as it does in a store and its larger copy
 * @param starts a cell's features lie from its start to that of the next
 */
public record CellStore(Object lineage, int[] fields, int[] starts, long[] keys, float[] values) {}
