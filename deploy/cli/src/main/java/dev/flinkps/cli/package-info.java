// Scripts name them, so they cannot move.

/**
 * The two entry points of the command line. It may use {@code cli.internal.dispatch}, {@code cli.internal.flink},
 * {@code cli.internal.terminal} and picocli.
 */
package dev.flinkps.cli;
