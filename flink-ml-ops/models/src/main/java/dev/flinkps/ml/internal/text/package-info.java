/** Reads cells, numbers and quotes from the bytes of a record. It may use Jackson. */
package dev.flinkps.ml.internal.text;
