/** Reads and augments sets of images. It may use {@code data} and {@code ml.internal.given}. */
package dev.flinkps.deep.data;
