/**
 * Finds or starts the Flink that runs a command's job. It may use the core's API, {@code cli.internal.embedded}, {@code cli.internal.files},
 * {@code cli.internal.terminal}, {@code flink}, Flink, Jackson and picocli.
 */
package dev.flinkps.cli.internal.flink;
