/**
 * The benchmarks of the hot loops. It may use the core's API, {@code internal.*}, {@code ml.data},
 * {@code ml.internal.file}, {@code ml.internal.table}, {@code ml.internal.text}, {@code ml.learn}, FastCSV, Flink,
 * JMH and RocksDB.
 */
package dev.flinkps.jmh;
