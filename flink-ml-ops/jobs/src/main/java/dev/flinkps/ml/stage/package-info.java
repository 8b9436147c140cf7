/**
 * The models as stages of Flink ML. It may use the core's API, {@code flink}, {@code ml.data}, {@code ml.internal.given},
 * {@code ml.internal.job}, {@code ml.internal.settling}, {@code ml.learn}, {@code ml.spec} and Flink.
 */
package dev.flinkps.ml.stage;
