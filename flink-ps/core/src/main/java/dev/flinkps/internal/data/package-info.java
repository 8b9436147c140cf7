/** Reads a worker's share of a dataset, and sums its metrics. It may use {@code data} and {@code metric}. */
package dev.flinkps.internal.data;
