/** Reads cells, numbers and quotes from the bytes of a record. It may use Jackson and the decoders of files. */
package dev.flinkps.ml.internal.text;
