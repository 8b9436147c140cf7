/** The two forms in which an example holds its features: written out, or as the codes of cells. It may use {@code data}. */
package dev.flinkps.ml.internal.cells;
