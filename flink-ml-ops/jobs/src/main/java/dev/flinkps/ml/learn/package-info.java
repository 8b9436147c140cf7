// The other classes of this package are in flink-ml-ops-scoring.

/** Judges a stream of scores, window by window, and watches its columns. It may use {@code ml.data}, {@code ml.internal.training}, {@code ml.internal.parser}, {@code ml.internal.table}, {@code data}, {@code ml.internal.quality} and Flink. */
package dev.flinkps.ml.learn;
