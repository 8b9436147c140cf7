/**
 * The settings of a job beside those of its columns and its model, and the file that holds them all. It may use the core's API,
 * {@code flink.io}, {@code ml.data}, {@code ml.internal.given}, {@code ml.learn}, {@code ml.spec}, Flink, Jackson and SnakeYAML.
 */
package dev.flinkps.ml.settings;
