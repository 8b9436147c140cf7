/**
 * Closes the loop within a process, and keeps it alive until it is empty. It may use {@code data},
 * {@code flink.internal}, {@code flink.internal.files}, {@code flink.internal.task}, {@code internal.folder},
 * {@code internal.protocol}, {@code internal.wire} and Flink.
 */
package dev.flinkps.flink.internal.feedback;
