/** The functions that score in SQL, and examples from a Table. It may use the core's API, {@code ml.data}, {@code ml.learn}, {@code ml.score}, {@code sql.internal} and Flink. */
package dev.flinkps.sql;
