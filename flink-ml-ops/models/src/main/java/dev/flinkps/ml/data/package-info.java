// The classes of this package that read files and streams are in flink-ml-ops.

/**
 * Turns one record of any format into an example. It may use the core's API, {@code flink}, {@code ml.internal.cells}, {@code ml.internal.parser},
 * {@code ml.internal.table}, {@code ml.internal.text}, {@code ml.spec} and Flink.
 */
package dev.flinkps.ml.data;
