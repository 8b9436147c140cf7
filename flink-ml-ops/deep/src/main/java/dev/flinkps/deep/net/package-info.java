/**
 * Builds image classifiers and nets over embeddings, and computes their gradients. It may use the core's API, {@code deep.data},
 * {@code deep.optimize}, {@code ml.internal.nets}, {@code ml.learn} and DJL.
 */
package dev.flinkps.deep.net;
