// Checkpoints name that, so it cannot move.

/**
 * The records that pass between the loop's operators, and their serializer. It may use {@code data},
 * {@code internal.model}, {@code internal.protocol}, {@code internal.wire}, {@code metric} and Flink.
 */
package dev.flinkps.flink.internal;
