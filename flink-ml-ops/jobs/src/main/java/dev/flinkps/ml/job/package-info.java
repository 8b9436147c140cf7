/**
 * A whole training job from a spec. It may use the core's API, {@code flink}, {@code ml.data}, {@code ml.internal.given},
 * {@code ml.internal.input}, {@code ml.internal.job}, {@code ml.learn}, {@code ml.settings}, {@code ml.spec} and Flink.
 */
package dev.flinkps.ml.job;
