/**
 * The operators of training by join. It may use the core's API, {@code flink.internal},
 * {@code flink.internal.feedback}, {@code flink.internal.files}, {@code flink.internal.job},
 * {@code flink.internal.save}, {@code flink.internal.state}, {@code flink.internal.task}, {@code internal.*} and
 * Flink.
 */
package dev.flinkps.flink.internal.jointraining;
