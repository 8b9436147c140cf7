/**
 * The commands that train sparse models and graph embeddings. It may use the core's API, {@code cli.internal.*},
 * {@code flink}, {@code flink.internal.files}, {@code ml.data}, {@code ml.graph}, {@code ml.labels}, {@code ml.learn}, Flink, Jackson
 * and picocli.
 */
package dev.flinkps.cli.internal.train;
