/**
 * The commands that start a cluster, and that submit and stop its jobs. It may use {@code cli.internal.files},
 * {@code cli.internal.flink}, {@code cli.internal.resume}, {@code cli.internal.terminal}, {@code data}, {@code flink.io},
 * {@code ml.internal.given}, {@code ml.internal.input}, Flink, Jackson and picocli.
 */
package dev.flinkps.cli.internal.cluster;
