/**
 * Loops over vectors, and the search for the nearest ones. It may use only the JDK.
 */
package dev.flinkps.ml.internal.vectors;
