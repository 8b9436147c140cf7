/**
 * Generates click logs, and the demo that trains on one. It may use {@code cli.internal.dispatch}, {@code cli.internal.files},
 * {@code cli.internal.terminal}, {@code data}, {@code flink}, {@code flink.io}, {@code ml.internal.given},
 * {@code ml.internal.input}, {@code ml.settings}, Flink, Jackson and picocli.
 */
package dev.flinkps.cli.internal.generate;
