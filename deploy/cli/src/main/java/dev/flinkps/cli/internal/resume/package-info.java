/**
 * Keeps a run's checkpoints, and finds where it goes on. It may use the core's API, {@code cli.internal.files},
 * {@code cli.internal.flink}, {@code cli.internal.terminal}, {@code flink}, {@code flink.io}, {@code ml.internal.given},
 * {@code ml.internal.input}, {@code ml.internal.job}, {@code ml.settings}, {@code ml.spec}, Flink and picocli.
 */
package dev.flinkps.cli.internal.resume;
