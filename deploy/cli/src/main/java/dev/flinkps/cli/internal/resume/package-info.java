/**
 * Keeps a run's checkpoints, and finds where it goes on. It may use the core's API, {@code cli.internal.files},
 * {@code cli.internal.flink}, {@code cli.internal.terminal}, {@code flink}, {@code flink.internal.files}, Flink and
 * picocli.
 */
package dev.flinkps.cli.internal.resume;
