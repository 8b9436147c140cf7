/**
 * Checks a model's directory, and commits the parts that servers write there. It may use the core's API,
 * {@code flink.internal}, {@code flink.internal.files}, {@code flink.internal.job}, {@code flink.internal.task},
 * {@code internal.*} and Flink.
 */
package dev.flinkps.flink.internal.save;
