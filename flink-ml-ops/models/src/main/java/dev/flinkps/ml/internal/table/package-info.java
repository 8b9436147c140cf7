/**
 * A table's schema, and how its cells become features. It may use {@code data}, {@code ml.internal.cells}, {@code ml.internal.text},
 * {@code table} and Jackson.
 */
package dev.flinkps.ml.internal.table;
