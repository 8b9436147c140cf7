/** Maps keys to shards, and shards to servers. It may use {@code data}, {@code internal.keys} and {@code table}. */
package dev.flinkps.internal.placement;
