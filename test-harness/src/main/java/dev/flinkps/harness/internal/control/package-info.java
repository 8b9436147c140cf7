/**
 * Copies a user's code and its outputs as Flink would, and lets a test pace that code. It may use the core's API,
 * {@code harness.internal.check} and Flink.
 */
package dev.flinkps.harness.internal.control;
