/**
 * Column batches, the one form in which models see examples. It may use the core's API, {@code ml.data}, {@code ml.internal.cells} and
 * {@code ml.internal.vectors}.
 */
package dev.flinkps.ml.internal.batch;
