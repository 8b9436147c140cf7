// The classes of this package that need Flink are in flink-ml-ops.

/**
 * Trains the sparse models, scores with them and judges them. It may use the core's API, {@code flink}, {@code ml.data}, {@code ml.internal.batch}, {@code ml.internal.cells},
 * {@code ml.internal.design}, {@code ml.internal.formulas}, {@code ml.internal.given}, {@code ml.internal.nets},
 * {@code ml.internal.quality}, {@code ml.internal.training}, {@code ml.internal.updates}, {@code ml.internal.vectors},
 * {@code ml.spec} and Flink.
 */
package dev.flinkps.ml.learn;
