/**
 * The operators that score a stream with published versions. It may use {@code data}, {@code flink.internal},
 * {@code flink.internal.feedback}, {@code flink.internal.files}, {@code flink.internal.kafka}, {@code flink.internal.task},
 * {@code internal.access}, {@code internal.folder}, {@code internal.publish}, {@code publish} and Flink.
 */
package dev.flinkps.flink.internal.score;
