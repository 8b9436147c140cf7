/**
 * The command that serves Stateful Functions. It may use the core's API, {@code cli.internal.input},
 * {@code cli.internal.terminal}, {@code flink}, {@code ml.data}, {@code ml.learn}, {@code statefun}, StateFun and
 * picocli.
 */
package dev.flinkps.cli.internal.serve;
