/**
 * Holds one table's rows on a server, in a cache over a store. It may use the core's API, {@code internal.check},
 * {@code internal.hash}, {@code internal.keys}, {@code internal.placement}, {@code internal.tables} and {@code internal.wire}.
 */
package dev.flinkps.internal.store;
