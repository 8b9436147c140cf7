/**
 * Finds or starts the Flink that runs a command's job. It may use the core's API, {@code cli.internal.files},
 * {@code cli.internal.terminal}, {@code flink}, {@code ml.internal.given}, {@code ml.internal.job}, {@code ml.settings},
 * {@code ml.spec}, Flink, Jackson and picocli.
 */
package dev.flinkps.cli.internal.flink;
