/**
 * The models as stages of Flink ML. It may use the core's API, {@code flink}, {@code ml.data}, {@code ml.learn} and
 * Flink.
 */
package dev.flinkps.ml.stage;
