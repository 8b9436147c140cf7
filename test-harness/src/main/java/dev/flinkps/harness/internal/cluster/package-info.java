/**
 * Runs and disturbs a scenario on a MiniCluster. It may use the core's API, {@code flink}, {@code harness.internal.check},
 * {@code harness.internal.control}, {@code harness.internal.sim}, {@code internal.wire} and Flink.
 */
package dev.flinkps.harness.internal.cluster;
