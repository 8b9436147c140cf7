/**
 * Entries that wait in sorted runs of pages, and what lets an operator work them off between checkpoints. It may use {@code data} and Flink.
 */
package dev.flinkps.ml.internal.queue;
