/**
 * Takes versions from the servers to a judge and to their destinations, and commits them. It may use {@code data},
 * {@code flink.internal.*}, {@code flink.io}, {@code internal.folder}, {@code internal.publish.*}, {@code internal.server.cut},
 * {@code internal.wire}, {@code publish}, Flink and Kafka.
 */
package dev.flinkps.flink.internal.publish;
