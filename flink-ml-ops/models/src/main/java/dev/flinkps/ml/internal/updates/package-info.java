/**
 * The update functions that the servers run for the models. It may use the core's API and {@code ml.data}.
 */
package dev.flinkps.ml.internal.updates;
