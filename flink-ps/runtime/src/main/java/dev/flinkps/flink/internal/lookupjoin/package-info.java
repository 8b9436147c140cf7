/**
 * The operators that join a stream's elements with the blocks that they name. It may use {@code data},
 * {@code flink.internal.state} and Flink.
 */
package dev.flinkps.flink.internal.lookupjoin;
