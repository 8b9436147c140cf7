/**
 * Computes the features from events for files, and has the rules that a stream shares with that. It may use the core's API, {@code flink},
 * {@code ml.internal.events}, {@code ml.internal.parser}, {@code ml.internal.queue}, {@code ml.internal.reader}, {@code ml.internal.table},
 * {@code ml.internal.text}, {@code ml.spec} and Flink.
 */
package dev.flinkps.ml.internal.roll;
