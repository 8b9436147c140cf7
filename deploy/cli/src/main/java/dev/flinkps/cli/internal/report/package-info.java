/**
 * Sums up a model, and draws reports. It may use {@code ml.internal.parser}, the core's API, {@code cli.internal.files}, {@code cli.internal.terminal},
 * {@code ml.data}, {@code ml.internal.given}, {@code ml.internal.input}, {@code ml.internal.quality},
 * {@code ml.learn} and {@code ml.spec}.
 */
package dev.flinkps.cli.internal.report;
