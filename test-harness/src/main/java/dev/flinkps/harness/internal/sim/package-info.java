/**
 * Plays Flink's tasks, channels and checkpoints in virtual time. It may use the core's API, {@code harness.internal.check},
 * {@code harness.internal.control} and {@code internal.*}.
 */
package dev.flinkps.harness.internal.sim;
