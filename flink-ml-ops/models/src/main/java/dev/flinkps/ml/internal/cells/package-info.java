/** The two forms in which an example holds its features: written out, or as a row of a block of columns. It may use {@code data} and {@code ml.internal.text}. */
package dev.flinkps.ml.internal.cells;
