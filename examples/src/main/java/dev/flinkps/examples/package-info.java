/**
 * Short jobs to learn from, which the manual quotes. It may use the core's API, {@code flink}, {@code ml.data},
 * {@code ml.job}, {@code ml.labels}, {@code ml.learn}, {@code ml.score}, {@code ml.settings}, {@code ml.spec},
 * {@code ml.stage}, {@code sql} and Flink.
 */
package dev.flinkps.examples;
