/**
 * Repeats a trace's events on workers and servers. It may use the core's API, {@code harness} and
 * {@code internal.*}.
 */
package dev.flinkps.harness.internal.replay;
