/**
 * Reads the key and the value of a topic's record, and checks and reports a reader's offsets. It may use Jackson, {@code ml.internal.registry}, {@code data},
 * {@code flink}, {@code ml.internal.parser}, {@code ml.internal.table}, {@code ml.internal.text}, Flink and Kafka.
 */
package dev.flinkps.ml.internal.topic;
