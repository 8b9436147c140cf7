/**
 * Sums up a model, and draws reports. It may use the core's API, {@code cli.internal.files},
 * {@code cli.internal.input}, {@code cli.internal.terminal}, {@code ml.data} and {@code ml.learn}.
 */
package dev.flinkps.cli.internal.report;
