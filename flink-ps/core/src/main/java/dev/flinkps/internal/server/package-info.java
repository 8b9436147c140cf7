/**
 * A server's side of the protocol, with its checkpoint and the coordinator on server 0. It may use the core's API,
 * {@code internal.clock}, {@code internal.keys}, {@code internal.labels},
 * {@code internal.placement}, {@code internal.protocol},
 * {@code internal.server.cut}, {@code internal.shards}, {@code internal.store}, {@code internal.tables},
 * {@code internal.trace} and {@code internal.wire}.
 */
package dev.flinkps.internal.server;
