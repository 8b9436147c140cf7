/**
 * The built-in datasets, and the reading of a worker's share. It may use {@code data}, {@code internal.keys},
 * {@code internal.wire} and {@code metric}.
 */
package dev.flinkps.internal.data;
