/**
 * A net, a set of images and an optimizer to learn from. It may use {@code deep.data}, {@code deep.net},
 * {@code deep.optimize} and DJL.
 */
package dev.flinkps.examples.deep;
