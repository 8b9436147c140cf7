/**
 * Reads and checks options, and prints results and failures. It may use {@code data}, {@code ml.internal.given},
 * {@code ml.settings}, {@code ml.spec}, {@code worker}, Flink, Jackson and picocli.
 */
package dev.flinkps.cli.internal.terminal;
