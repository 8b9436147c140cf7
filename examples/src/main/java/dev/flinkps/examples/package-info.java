/**
 * Short jobs to learn from, which the manual quotes. It may use the core's API, {@code flink}, {@code ml.data},
 * {@code ml.labels}, {@code ml.learn}, {@code ml.score}, {@code ml.stage} and Flink.
 */
package dev.flinkps.examples;
