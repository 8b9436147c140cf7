/**
 * Decides when a version is due, and writes each server's rows at the same point of training. It may use the core's
 * API, {@code internal.clock}, {@code internal.labels},
 * {@code internal.placement}, {@code internal.protocol}, {@code internal.publish},
 * {@code internal.settings}, {@code internal.shards}, {@code internal.store} and {@code internal.tables}.
 */
package dev.flinkps.internal.server.cut;
