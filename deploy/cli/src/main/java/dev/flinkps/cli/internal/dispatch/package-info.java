/**
 * Finds the command that the arguments name, and runs it. It may use {@code cli.internal.flink},
 * {@code cli.internal.terminal}, {@code data} and picocli.
 */
package dev.flinkps.cli.internal.dispatch;
