/**
 * Computes the features from events in a stream, and publishes them. It may use the core's API, {@code flink}, {@code ml.data},
 * {@code ml.internal.cells}, {@code ml.internal.events}, {@code ml.internal.parser}, {@code ml.internal.queue}, {@code ml.internal.roll},
 * {@code ml.internal.table}, {@code ml.internal.text}, {@code ml.spec} and Flink.
 */
package dev.flinkps.ml.internal.features;
