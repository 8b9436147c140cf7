/** Reaches files and topics as users name them. It may use Flink and Kafka. */
package dev.flinkps.flink.io;
