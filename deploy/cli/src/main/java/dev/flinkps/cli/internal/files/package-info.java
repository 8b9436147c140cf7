/**
 * The local files and jars that commands use. It may use {@code cli.internal.terminal}, {@code data},
 * {@code ml.internal.given}, Flink and Jackson.
 */
package dev.flinkps.cli.internal.files;
