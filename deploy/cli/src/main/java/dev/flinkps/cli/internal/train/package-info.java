/**
 * The commands that train sparse models and graph embeddings. It may use {@code ml.internal.table}, {@code ml.internal.text}, the core's API, {@code cli.internal.*}, {@code flink},
 * {@code flink.io}, {@code ml.data}, {@code ml.graph}, {@code ml.internal.features}, {@code ml.score}, {@code ml.internal.given}, {@code ml.internal.input},
 * {@code ml.internal.job}, {@code ml.internal.settling}, {@code ml.labels}, {@code ml.learn}, {@code ml.settings}, {@code ml.spec}, Flink, Jackson and picocli.
 */
package dev.flinkps.cli.internal.train;
