/**
 * The benchmarks of whole jobs. It may use the core's API, {@code ml.internal.vectors}, {@code ml.internal.table}, {@code ml.internal.retrieve}, {@code ml.internal.items}, {@code ml.internal.formulas}, {@code cli.internal.served}, {@code cli.internal.cluster}, {@code cli.internal.dispatch},
 * {@code cli.internal.files}, {@code cli.internal.flink}, {@code cli.internal.generate}, {@code cli.internal.http},
 * {@code cli.internal.terminal}, {@code cli.internal.train}, {@code flink}, {@code flink.io}, {@code harness}, {@code ml.data}, {@code ml.internal.features},
 * {@code ml.internal.given}, {@code ml.internal.job}, {@code ml.learn}, {@code ml.settings}, {@code ml.spec}, Flink, Jackson and
 * picocli.
 */
package dev.flinkps.cli.internal.bench;
