/**
 * Settles a spec, and builds the job that it describes. It may use {@code ml.internal.reader}, the core's API, {@code ml.internal.retrieve}, {@code ml.internal.items}, {@code flink}, {@code flink.io}, {@code ml.data}, {@code ml.internal.events}, {@code ml.internal.features}, {@code ml.internal.parser}, {@code ml.internal.roll}, {@code ml.internal.table}, {@code ml.internal.text}, {@code ml.score},
 * {@code ml.internal.given}, {@code ml.internal.input}, {@code ml.internal.settling}, {@code ml.labels}, {@code ml.learn},
 * {@code ml.settings}, {@code ml.spec}, Flink and Jackson.
 */
package dev.flinkps.ml.internal.job;
