/**
 * Opens the files and topics that a spec names, in the format that it or their names say. It may use {@code ml.internal.registry}, {@code ml.internal.parser}, the core's API, {@code flink},
 * {@code flink.io}, {@code ml.data}, {@code ml.internal.given}, {@code ml.learn}, {@code ml.settings} and {@code ml.spec}.
 */
package dev.flinkps.ml.internal.input;
