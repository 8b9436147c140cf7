/**
 * Builds image classifiers, and computes their gradients. It may use {@code data}, {@code deep.data},
 * {@code deep.optimize} and DJL.
 */
package dev.flinkps.deep.net;
