/**
 * The worker that learns a formula, its guards, and the trial of rates. It may use the core's API, {@code ml.data}, {@code ml.internal.batch},
 * {@code ml.internal.design}, {@code ml.internal.formulas}, {@code ml.internal.updates} and {@code ml.spec}.
 */
package dev.flinkps.ml.internal.training;
