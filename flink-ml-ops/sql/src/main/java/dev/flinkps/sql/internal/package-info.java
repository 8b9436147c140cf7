/** The model provider and the lookup table, which Flink finds by their names. It may use the core's API, {@code flink}, {@code ml.data}, {@code ml.learn}, {@code ml.score}, {@code ml.spec}, Flink and Jackson. */
package dev.flinkps.sql.internal;
