/**
 * The commands that simulate and replay runs. It may use the core's API, {@code cli.internal.files}, {@code cli.internal.report},
 * {@code cli.internal.terminal}, {@code cli.internal.train}, {@code harness}, {@code ml.data}, {@code ml.internal.given},
 * {@code ml.internal.input}, {@code ml.internal.job}, {@code ml.internal.settling}, {@code ml.learn}, {@code ml.settings},
 * {@code ml.spec}, Flink and picocli.
 */
package dev.flinkps.cli.internal.replay;
