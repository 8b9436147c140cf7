/**
 * The command that trains deep nets. It may use the core's API, {@code cli.internal.*}, {@code deep.data},
 * {@code deep.net}, {@code deep.optimize}, {@code flink}, {@code flink.internal.files}, {@code ml.data},
 * {@code ml.learn}, Flink and picocli.
 */
package dev.flinkps.cli.internal.deep;
