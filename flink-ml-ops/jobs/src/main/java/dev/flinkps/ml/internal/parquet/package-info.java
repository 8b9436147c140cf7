/**
 * Reads the rows of a Parquet file. It may use {@code data}, {@code ml.internal.file}, {@code ml.internal.table},
 * {@code ml.internal.text}, Flink, Jackson, Parquet and the decoders of files.
 */
package dev.flinkps.ml.internal.parquet;
