/**
 * Unpacks and decodes a text file, and finds its lines. It may use {@code data}, {@code ml.internal.text}, Flink and
 * the decoders of files.
 */
package dev.flinkps.ml.internal.file;
