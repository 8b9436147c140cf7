/** The command that serves a model over HTTP, or Stateful Functions. It may use the core's API, {@code cli.internal.http}, {@code cli.internal.input}, {@code cli.internal.terminal}, {@code flink}, {@code flink.internal.files}, {@code ml.data}, {@code ml.learn}, {@code statefun}, Flink and picocli. */
package dev.flinkps.cli.internal.serve;
