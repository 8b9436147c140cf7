/**
 * Each model's scores and gradients, for training and scoring alike. It may use the core's API, {@code ml.data}, {@code ml.internal.batch}, {@code ml.internal.cells},
 * {@code ml.internal.nets}, {@code ml.internal.updates}, {@code ml.internal.vectors} and {@code ml.spec}.
 */
package dev.flinkps.ml.internal.formulas;
