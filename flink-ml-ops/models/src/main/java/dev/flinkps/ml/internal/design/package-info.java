/**
 * The bodies and heads that models are made of, with their defaults. It may use the core's API, {@code ml.data},
 * {@code ml.internal.formulas}, {@code ml.internal.nets}, {@code ml.internal.updates} and {@code ml.spec}.
 */
package dev.flinkps.ml.internal.design;
