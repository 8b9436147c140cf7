/**
 * One server's part of every table, the pushes to it, and the run's totals. It may use {@code internal.labels},
 * {@code internal.placement},
 * {@code internal.protocol}, {@code internal.store}, {@code internal.tables}, {@code internal.wire}, {@code metric}
 * and {@code table}.
 */
package dev.flinkps.internal.shards;
