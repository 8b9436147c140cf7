/**
 * Adds a parameter server to a Flink job, and scores with its versions. It may use the core's API,
 * {@code flink.internal.*}, {@code internal.*}, Flink and Kafka.
 */
package dev.flinkps.flink;
