/**
 * Answers KServe's V1 protocol with a model. It may use the core's API, {@code cli.internal.score}, {@code cli.internal.terminal},
 * {@code flink}, {@code ml.data}, {@code ml.internal.given}, {@code ml.learn}, {@code ml.score}, {@code ml.spec},
 * {@code statefun.http}, Jackson, Jetty and Prometheus.
 */
package dev.flinkps.cli.internal.http;
