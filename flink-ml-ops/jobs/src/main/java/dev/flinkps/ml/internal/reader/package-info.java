/**
 * Finds out how a file is laid out, and moves through its records. It may use Avro, {@code ml.internal.avro}, {@code data}, {@code flink.io},
 * {@code ml.internal.file}, {@code ml.internal.folder}, {@code ml.internal.parquet}, {@code ml.internal.parser},
 * {@code ml.internal.table}, {@code ml.internal.text}, {@code ml.spec} and Flink.
 */
package dev.flinkps.ml.internal.reader;
