/**
 * Tests a plan in the simulator or on a MiniCluster, and replays a recorded run. It may use the core's API,
 * {@code flink.internal}, {@code harness.internal.*}, {@code internal.*}, Flink and JUnit.
 */
package dev.flinkps.harness;
