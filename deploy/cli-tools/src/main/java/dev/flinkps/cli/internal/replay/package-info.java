/**
 * The commands that simulate and replay runs. It may use the core's API, {@code cli.internal.input},
 * {@code cli.internal.report}, {@code cli.internal.terminal}, {@code cli.internal.train}, {@code harness},
 * {@code ml.data}, {@code ml.learn}, Flink and picocli.
 */
package dev.flinkps.cli.internal.replay;
