/** Reads and augments sets of images. It may use {@code data}. */
package dev.flinkps.deep.data;
