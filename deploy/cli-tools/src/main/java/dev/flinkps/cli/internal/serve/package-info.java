/**
 * The command that serves a model over HTTP, or Stateful Functions. It may use the core's API, {@code ml.internal.text}, {@code ml.internal.items}, {@code cli.internal.served}, {@code cli.internal.files}, {@code cli.internal.http},
 * {@code cli.internal.terminal}, {@code flink}, {@code flink.io}, {@code ml.data}, {@code ml.internal.given},
 * {@code ml.internal.input}, {@code ml.learn}, {@code ml.settings}, {@code ml.spec}, {@code statefun}, Flink and picocli.
 */
package dev.flinkps.cli.internal.serve;
