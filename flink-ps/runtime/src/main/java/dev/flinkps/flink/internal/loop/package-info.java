/**
 * The operators that drive workers and servers, and their metrics. It may use {@code data},
 * {@code flink.internal.*}, {@code internal.*}, {@code metric} and Flink.
 */
package dev.flinkps.flink.internal.loop;
