/** The command that writes a model's rows for other programs. It may use the core's API, {@code cli.internal.input}, {@code cli.internal.score}, {@code cli.internal.terminal}, {@code ml.data}, {@code ml.learn}, Parquet and picocli. */
package dev.flinkps.cli.internal.export;
