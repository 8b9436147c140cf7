/**
 * A training worker's side of the protocol. It may use the core's API, {@code internal.check}, {@code internal.clock},
 * {@code internal.data}, {@code internal.hash}, {@code internal.keys}, {@code internal.placement}, {@code internal.protocol} and
 * {@code internal.wire}.
 */
package dev.flinkps.internal.worker;
