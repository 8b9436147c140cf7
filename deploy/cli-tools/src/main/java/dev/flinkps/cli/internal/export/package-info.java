/**
 * The command that writes a model's rows for other programs. It may use the core's API, {@code cli.internal.score},
 * {@code cli.internal.terminal}, {@code ml.data}, {@code ml.internal.given}, {@code ml.internal.input}, {@code ml.internal.job}, {@code ml.score}, {@code ml.learn},
 * Parquet and picocli.
 */
package dev.flinkps.cli.internal.export;
