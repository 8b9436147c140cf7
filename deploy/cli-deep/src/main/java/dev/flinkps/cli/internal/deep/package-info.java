/**
 * The command that trains deep nets. It may use the core's API, {@code cli.internal.*}, {@code deep.data}, {@code deep.net},
 * {@code deep.optimize}, {@code flink}, {@code flink.io}, {@code ml.data}, {@code ml.internal.given}, {@code ml.internal.job},
 * {@code ml.learn}, {@code ml.settings}, {@code ml.spec}, Flink and picocli.
 */
package dev.flinkps.cli.internal.deep;
