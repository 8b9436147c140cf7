// The classes of this package that need Flink are in flink-ml-ops.

/**
 * The sparse models' formulas, for training and scoring alike. It may use the core's API, {@code flink}, {@code ml.data},
 * {@code ml.internal.given}, {@code ml.spec} and Flink.
 */
package dev.flinkps.ml.learn;
