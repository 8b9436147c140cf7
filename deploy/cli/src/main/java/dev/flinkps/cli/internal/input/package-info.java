/**
 * The options that say where examples are and how to read them. It may use the core's API,
 * {@code cli.internal.terminal}, {@code flink}, {@code ml.data}, {@code ml.learn} and picocli.
 */
package dev.flinkps.cli.internal.input;
