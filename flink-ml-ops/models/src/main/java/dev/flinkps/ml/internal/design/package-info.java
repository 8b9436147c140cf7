/**
 * The bodies and heads that models are made of, with their defaults. It may use the core's API, {@code ml.data},
 * {@code ml.internal.formulas}, {@code ml.internal.nets} and {@code ml.internal.updates}.
 */
package dev.flinkps.ml.internal.design;
