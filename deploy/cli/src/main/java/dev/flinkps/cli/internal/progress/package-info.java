/**
 * Follows a running job, and shows how far it is. It may use {@code cli.internal.flink}, {@code cli.internal.report},
 * {@code cli.internal.terminal}, {@code data}, {@code flink}, {@code metric}, {@code ml.data}, {@code ml.internal.job},
 * {@code ml.labels}, {@code ml.learn}, {@code ml.spec}, {@code publish}, Flink and Jackson.
 */
package dev.flinkps.cli.internal.progress;
