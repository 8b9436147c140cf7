// The other classes of this package are in flink-ml-ops-scoring.

/** Judges a stream of scores, window by window. It may use {@code data}, {@code ml.internal.quality} and Flink. */
package dev.flinkps.ml.learn;
