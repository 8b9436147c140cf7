/**
 * Settles how a model learns, from its first examples and from an earlier run. It may use the core's API, {@code ml.data},
 * {@code ml.internal.design}, {@code ml.internal.given},
 * {@code ml.internal.nets}, {@code ml.learn} and {@code ml.spec}.
 */
package dev.flinkps.ml.internal.settling;
