/**
 * The operator that writes a recorded run. It may use {@code data}, {@code flink.internal},
 * {@code flink.internal.task}, {@code internal.trace}, {@code internal.wire} and Flink.
 */
package dev.flinkps.flink.internal.trace;
