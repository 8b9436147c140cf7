/**
 * The built-in nets over an example's embeddings. It may use the core's API, {@code ml.internal.batch} and {@code ml.internal.vectors}.
 */
package dev.flinkps.ml.internal.nets;
