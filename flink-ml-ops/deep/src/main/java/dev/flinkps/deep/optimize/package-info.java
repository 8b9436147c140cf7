/**
 * Trains any objective with a distributed optimizer, as a key-value program. It may use the core's API,
 * {@code ml.internal.given} and Jackson.
 */
package dev.flinkps.deep.optimize;
