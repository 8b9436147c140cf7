/**
 * Lays out the operators of a loop in a job's graph. It may use the core's API, {@code flink.internal.*}, {@code flink.io},
 * {@code internal.*} and Flink.
 */
package dev.flinkps.flink.internal.graph;
