/**
 * The commands that use a saved or published model. It may use the core's API, {@code flink.io}, {@code ml.internal.table}, {@code ml.internal.retrieve}, {@code cli.internal.files},
 * {@code cli.internal.report}, {@code cli.internal.terminal}, {@code flink}, {@code ml.data}, {@code ml.internal.given},
 * {@code ml.internal.input}, {@code ml.internal.job}, {@code ml.score}, {@code ml.learn}, {@code ml.settings}, {@code ml.spec}, Jackson and picocli.
 */
package dev.flinkps.cli.internal.score;
