/**
 * Lists the files below a folder, and tells which of them are ready to be read. It may use {@code data} and Flink.
 */
package dev.flinkps.ml.internal.folder;
