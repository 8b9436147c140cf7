/** Maps keys to shards, and shards to servers. It may use {@code data}, {@code internal.hash} and {@code table}. */
package dev.flinkps.internal.placement;
