/**
 * Joins impressions with the labels that come later. It may use {@code data}, {@code flink}, {@code ml.data},
 * {@code ml.internal.cells}, {@code ml.internal.queue}, {@code table} and Flink.
 */
package dev.flinkps.ml.labels;
