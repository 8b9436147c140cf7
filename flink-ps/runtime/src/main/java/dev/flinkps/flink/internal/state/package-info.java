/**
 * Keeps shards as keyed state. It may use {@code internal.tables}, {@code flink.internal}, {@code flink.internal.job},
 * {@code flink.internal.task}, {@code internal.placement}, {@code internal.protocol}, {@code internal.shards},
 * {@code internal.store}, {@code metric} and Flink.
 */
package dev.flinkps.flink.internal.state;
