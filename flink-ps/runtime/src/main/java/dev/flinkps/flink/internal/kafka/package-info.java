/** Creates, writes and follows Kafka topics. It may use {@code data},  {@code internal.lookup}, {@code internal.publish}, {@code publish} and Kafka. */
package dev.flinkps.flink.internal.kafka;
