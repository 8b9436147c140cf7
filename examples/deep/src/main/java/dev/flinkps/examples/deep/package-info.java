/**
 * Nets, a set of images and an optimizer to learn from. It may use the core's API, {@code flink}, {@code ml.data}, {@code ml.learn},
 * {@code deep.data}, {@code deep.net}, {@code deep.optimize}, Flink and DJL.
 */
package dev.flinkps.examples.deep;
